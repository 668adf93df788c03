<?xml version="1.0"?>
<allocations>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <queue name="serving"><weight>1</weight></queue>
  <queue name="training"><weight>2</weight></queue>
</allocations>
