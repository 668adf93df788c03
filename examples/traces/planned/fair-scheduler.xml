<?xml version="1.0"?>
<allocations>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <queue name="serving">
    <weight>3</weight>
    <fairSharePreemptionTimeout>60</fairSharePreemptionTimeout>
    <fairSharePreemptionThreshold>0.9</fairSharePreemptionThreshold>
  </queue>
  <queue name="training"><weight>2</weight></queue>
</allocations>
