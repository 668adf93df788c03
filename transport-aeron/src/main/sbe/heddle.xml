<?xml version="1.0" encoding="UTF-8"?>
<!--
  Heddle's messages. docs/wire.md says how they travel and how they may grow.

  Write, and read, a message's groups and then its data in the order given here, all of them.
  A list of amounts is indexed by the ResourceManager's resource types: memory in MB, vcores, then
  the configured ones. It may be shorter than that table (the rest are 0); the receiver must refuse
  one that is longer.
-->
<sbe:messageSchema xmlns:sbe="http://fixprotocol.io/2016/sbe" package="dev.heddle.transport.wire"
    id="18500" version="0" byteOrder="littleEndian"
    description="Internal: the generated codecs of Heddle's messages.">
  <types>
    <composite name="messageHeader">
      <type name="blockLength" primitiveType="uint16"/>
      <type name="templateId" primitiveType="uint16"/>
      <type name="schemaId" primitiveType="uint16"/>
      <type name="version" primitiveType="uint16"/>
    </composite>
    <composite name="groupSizeEncoding">
      <type name="blockLength" primitiveType="uint16"/>
      <type name="numInGroup" primitiveType="uint32" maxValue="1000000"/>
    </composite>
    <composite name="Name" description="A host, rack, queue, resource type or URL.">
      <type name="length" primitiveType="uint32" maxValue="8192"/>
      <type name="varData" primitiveType="uint8" length="0" characterEncoding="UTF-8"/>
    </composite>
    <composite name="Text" description="Words for people. Cut longer text before encoding it.">
      <type name="length" primitiveType="uint32" maxValue="1048576"/>
      <type name="varData" primitiveType="uint8" length="0" characterEncoding="UTF-8"/>
    </composite>
    <composite name="Token" description="Opaque to the transport.">
      <type name="length" primitiveType="uint32" maxValue="65536"/>
      <type name="varData" primitiveType="uint8" length="0"/>
    </composite>
    <composite name="ContainerId">
      <type name="clusterTimestamp" primitiveType="int64"/>
      <type name="epoch" primitiveType="int32"/>
      <type name="application" primitiveType="int32"/>
      <type name="attempt" primitiveType="int32"/>
      <type name="sequence" primitiveType="int64"/>
    </composite>
    <enum name="Flag" encodingType="uint8">
      <validValue name="NO">0</validValue>
      <validValue name="YES">1</validValue>
    </enum>
    <enum name="MasterOutcome" encodingType="uint8" description="YARN's final status.">
      <validValue name="UNDEFINED">0</validValue>
      <validValue name="SUCCEEDED">1</validValue>
      <validValue name="FAILED">2</validValue>
      <validValue name="KILLED">3</validValue>
    </enum>
    <enum name="MasterCommand" encodingType="uint8">
      <validValue name="NONE">0</validValue>
      <validValue name="RESYNC">1</validValue>
      <validValue name="SHUTDOWN">2</validValue>
    </enum>
    <enum name="NodeCondition" encodingType="uint8">
      <validValue name="RUNNING">0</validValue>
      <validValue name="SUSPECT">1</validValue>
      <validValue name="UNHEALTHY">2</validValue>
      <validValue name="DECOMMISSIONING">3</validValue>
      <validValue name="DECOMMISSIONED">4</validValue>
      <validValue name="LOST">5</validValue>
      <validValue name="REBOOTED">6</validValue>
      <validValue name="SHUTDOWN">7</validValue>
    </enum>
  </types>

  <!-- NodeManager to ResourceManager: ids 100 to 199. -->

  <sbe:message name="RegisterNode" id="100">
    <field name="httpPort" id="1" type="uint16"/>
    <field name="clockMillis" id="2" type="int64" description="The node's wall clock."/>
    <group name="resources" id="3">
      <field name="amount" id="1" type="int64"/>
      <data name="name" id="2" type="Name"/>
    </group>
    <group name="containers" id="4" description="Those running, and those whose end may not have reached their master.">
      <field name="containerId" id="1" type="ContainerId"/>
      <field name="finished" id="2" type="Flag"/>
      <field name="exitStatus" id="3" type="int32" description="Meaningful once finished."/>
      <field name="memoryMb" id="6" type="int64" description="Its size now, which a resize takes from the token's."/>
      <field name="vcores" id="7" type="int64"/>
      <data name="token" id="4" type="Token"/>
      <data name="diagnostics" id="5" type="Text"/>
    </group>
    <data name="host" id="5" type="Name"/>
    <data name="label" id="6" type="Name" description="Empty for none."/>
  </sbe:message>

  <sbe:message name="Heartbeat" id="101">
    <field name="clockMillis" id="1" type="int64" description="The node's wall clock."/>
    <field name="memoryInUseMb" id="2" type="int64" description="By all its containers."/>
    <field name="millicoresInUse" id="3" type="int32"/>
  </sbe:message>

  <sbe:message name="ContainerStarted" id="102">
    <field name="containerId" id="1" type="ContainerId"/>
  </sbe:message>

  <sbe:message name="ContainerFinished" id="103"
      description="Also confirms a StopContainer for a container that never started.">
    <field name="containerId" id="1" type="ContainerId"/>
    <field name="exitStatus" id="2" type="int32"/>
    <field name="fenced" id="4" type="Flag" description="It was not started, because its epoch is over."/>
    <data name="diagnostics" id="3" type="Text"/>
  </sbe:message>

  <sbe:message name="UnregisterNode" id="104"/>

  <sbe:message name="ContainerResized" id="105" description="Confirms a ResizeContainer.">
    <field name="containerId" id="1" type="ContainerId"/>
  </sbe:message>

  <sbe:message name="NodeStatus" id="110" description="Precedes RegisterNode, and follows each change.">
    <field name="healthy" id="1" type="Flag"/>
    <group name="resources" id="2">
      <field name="amount" id="1" type="int64"/>
      <data name="name" id="2" type="Name"/>
    </group>
    <data name="healthReport" id="3" type="Text"/>
    <data name="policing" id="4" type="Text" description="How it runs and limits containers."/>
  </sbe:message>

  <sbe:message name="ApplicationsHeld" id="111" description="Follows a registration.">
    <group name="applications" id="1" description="Those whose files the node keeps.">
      <field name="clusterTimestamp" id="1" type="int64"/>
      <field name="application" id="2" type="int32"/>
    </group>
  </sbe:message>

  <!-- ResourceManager to NodeManager: ids 200 to 299. -->

  <sbe:message name="NodeRegistered" id="200">
    <field name="clusterTimestamp" id="1" type="int64"/>
    <field name="epoch" id="2" type="int32"/>
    <field name="heartbeatIntervalMillis" id="3" type="int32"/>
    <field name="clockMillis" id="4" type="int64" description="The ResourceManager's wall clock."/>
    <group name="resourceTypes" id="5">
      <data name="name" id="1" type="Name"/>
    </group>
  </sbe:message>

  <sbe:message name="NodeRefused" id="201">
    <data name="reason" id="1" type="Text"/>
  </sbe:message>

  <sbe:message name="StopContainer" id="202">
    <field name="containerId" id="1" type="ContainerId"/>
    <field name="exitStatus" id="2" type="int32" description="The status to report."/>
    <data name="reason" id="3" type="Text"/>
  </sbe:message>

  <sbe:message name="ApplicationFinished" id="203">
    <field name="clusterTimestamp" id="1" type="int64"/>
    <field name="application" id="2" type="int32"/>
  </sbe:message>

  <sbe:message name="Resync" id="204" description="Kill what you run, then register again.">
    <data name="reason" id="1" type="Text"/>
  </sbe:message>

  <sbe:message name="ResizeContainer" id="205">
    <field name="containerId" id="1" type="ContainerId"/>
    <group name="resources" id="2">
      <field name="amount" id="1" type="int64"/>
    </group>
  </sbe:message>

  <sbe:message name="EndsDelivered" id="206" description="The node need no longer list these.">
    <group name="containers" id="1">
      <field name="containerId" id="1" type="ContainerId"/>
    </group>
  </sbe:message>

  <sbe:message name="ClockReading" id="210" description="Sent when either clock has jumped or drifted.">
    <field name="clockMillis" id="1" type="int64" description="The ResourceManager's wall clock."/>
  </sbe:message>

  <!-- ApplicationMaster to ResourceManager: ids 300 to 399. The sender's id names the attempt. -->

  <sbe:message name="RegisterMaster" id="300">
    <field name="rpcPort" id="1" type="int32" description="-1 for none."/>
    <data name="host" id="2" type="Name"/>
    <data name="trackingUrl" id="3" type="Name"/>
  </sbe:message>

  <sbe:message name="Allocate" id="301">
    <field name="responseId" id="1" type="int32"/>
    <field name="lastEventSeen" id="2" type="int64" description="0 before the first event."/>
    <field name="progress" id="3" type="float"/>
    <group name="requests" id="4">
      <field name="priority" id="1" type="int32"/>
      <field name="requestId" id="2" type="int64"/>
      <field name="relaxLocality" id="3" type="Flag"/>
      <field name="containers" id="4" type="int32" description="Replaces the row's count; 0 cancels."/>
      <field name="gang" id="7" type="Flag" description="All the containers at once, or none."/>
      <group name="resources" id="5">
        <field name="amount" id="1" type="int64"/>
      </group>
      <data name="location" id="6" type="Name" description="A host, a rack or an asterisk."/>
      <data name="label" id="8" type="Name" description="Empty for the application's own."/>
    </group>
    <group name="releases" id="5">
      <field name="containerId" id="1" type="ContainerId"/>
    </group>
    <group name="blacklistAdditions" id="6">
      <data name="location" id="1" type="Name"/>
    </group>
    <group name="blacklistRemovals" id="7">
      <data name="location" id="1" type="Name"/>
    </group>
    <group name="resizes" id="8">
      <field name="containerId" id="1" type="ContainerId"/>
      <group name="resources" id="2">
        <field name="amount" id="1" type="int64"/>
      </group>
    </group>
  </sbe:message>

  <sbe:message name="FinishMaster" id="302">
    <field name="finalStatus" id="1" type="MasterOutcome"/>
    <data name="diagnostics" id="2" type="Text"/>
    <data name="trackingUrl" id="3" type="Name"/>
  </sbe:message>

  <sbe:message name="ContainersHeld" id="303" description="Follows a registration after a reset.">
    <group name="containers" id="1" description="Those whose end the master has not heard of.">
      <field name="containerId" id="1" type="ContainerId"/>
      <field name="httpPort" id="2" type="uint16"/>
      <data name="host" id="3" type="Name"/>
    </group>
  </sbe:message>

  <!-- ResourceManager to ApplicationMaster: ids 400 to 499. -->

  <sbe:message name="MasterRegistered" id="400">
    <field name="heartbeatIntervalMillis" id="1" type="int32"/>
    <group name="resourceTypes" id="2" description="The table that indexes every list of amounts.">
      <field name="minimum" id="1" type="int64" description="The smallest allocation."/>
      <field name="maximum" id="2" type="int64" description="The largest allocation."/>
      <data name="name" id="3" type="Name"/>
    </group>
    <data name="queue" id="3" type="Name"/>
  </sbe:message>

  <sbe:message name="Granted" id="401">
    <field name="eventNumber" id="1" type="int64" description="From 1, shared by all events."/>
    <field name="containerId" id="2" type="ContainerId"/>
    <field name="httpPort" id="3" type="uint16"/>
    <field name="priority" id="4" type="int32"/>
    <field name="requestId" id="5" type="int64"/>
    <field name="consumedHostRow" id="6" type="Flag"/>
    <field name="consumedRackRow" id="7" type="Flag"/>
    <group name="resources" id="8">
      <field name="amount" id="1" type="int64"/>
    </group>
    <data name="host" id="9" type="Name"/>
    <data name="rack" id="10" type="Name"/>
    <data name="token" id="11" type="Token"/>
  </sbe:message>

  <sbe:message name="Completed" id="402">
    <field name="eventNumber" id="1" type="int64"/>
    <field name="containerId" id="2" type="ContainerId"/>
    <field name="exitStatus" id="3" type="int32"/>
    <data name="diagnostics" id="4" type="Text"/>
  </sbe:message>

  <sbe:message name="AllocateAnswer" id="403">
    <field name="responseId" id="1" type="int32"/>
    <field name="command" id="2" type="MasterCommand"/>
    <field name="nodeCount" id="3" type="int32"/>
    <group name="headroom" id="4">
      <field name="amount" id="1" type="int64"/>
    </group>
    <group name="updatedNodes" id="5">
      <field name="httpPort" id="1" type="uint16"/>
      <field name="state" id="2" type="NodeCondition"/>
      <data name="host" id="3" type="Name"/>
      <data name="rack" id="4" type="Name"/>
    </group>
  </sbe:message>

  <sbe:message name="Refused" id="404">
    <field name="responseId" id="1" type="int32" description="-1 if it was not an Allocate."/>
    <data name="reason" id="2" type="Text"/>
  </sbe:message>

  <sbe:message name="MasterFinished" id="405">
    <field name="isUnregistered" id="1" type="Flag"/>
  </sbe:message>

  <sbe:message name="PreemptionWarning" id="406">
    <field name="eventNumber" id="1" type="int64"/>
    <field name="containerId" id="2" type="ContainerId"/>
    <field name="withdrawn" id="3" type="Flag"/>
  </sbe:message>

  <sbe:message name="Resized" id="407" description="The node has applied the new size.">
    <field name="eventNumber" id="1" type="int64"/>
    <field name="containerId" id="2" type="ContainerId"/>
    <group name="resources" id="3">
      <field name="amount" id="1" type="int64"/>
    </group>
  </sbe:message>

  <sbe:message name="CredentialRenewed" id="450" description="The cluster signs with another key.">
    <field name="formerKeyId" id="1" type="int32"/>
    <field name="keyId" id="2" type="int32"/>
    <data name="sealedProof" id="3" type="Token"/>
  </sbe:message>
</sbe:messageSchema>
