<?xml version="1.0"?>
<configuration>
  <property><name>yarn.resourcemanager.scheduler.class</name><value>fair</value></property>
  <property><name>yarn.scheduler.fair.preemption</name><value>true</value></property>
  <property><name>yarn.scheduler.maximum-allocation-mb</name><value>524288</value></property>
  <property><name>yarn.scheduler.maximum-allocation-vcores</name><value>96</value></property>
  <property><name>yarn.resource-types</name><value>yarn.io/gpu</value></property>
</configuration>
