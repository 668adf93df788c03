<?xml version="1.0" encoding="UTF-8"?>
<!-- The same file serves every machine and user. See docs/operating.md and docs/configuration.md. -->
<configuration>
  <property>
    <name>yarn.resourcemanager.hostname</name>
    <value>localhost</value>
  </property>

  <!-- A node listens on every address, and goes by the name that `hostname -f` prints. -->
  <property>
    <name>yarn.nodemanager.hostname</name>
    <value>0.0.0.0</value>
  </property>

  <!-- So does a relay, which only a cluster of thousands of nodes needs. -->
  <property>
    <name>heddle.relay.hostname</name>
    <value>0.0.0.0</value>
  </property>

  <!-- The shuffle of `heddle mr`. -->
  <property>
    <name>yarn.nodemanager.aux-services</name>
    <value>heddle_shuffle</value>
  </property>

  <!-- Trust. Only the daemons read the secret and the key. -->
  <property>
    <name>heddle.cluster.secret-file</name>
    <value>/etc/heddle/secret</value>
  </property>
  <property>
    <name>yarn.http.policy</name>
    <value>HTTPS_ONLY</value>
  </property>
  <property>
    <name>heddle.tls.ca-file</name>
    <value>/etc/heddle/ca.crt</value>
  </property>
  <property>
    <name>heddle.tls.certificate-file</name>
    <value>/etc/heddle/host.crt</value>
  </property>
  <property>
    <name>heddle.tls.key-file</name>
    <value>/etc/heddle/host.key</value>
  </property>

  <!-- Folders, under those that the systemd units make. -->
  <property>
    <name>heddle.resourcemanager.state-dir</name>
    <value>/var/lib/heddle-rm/state</value>
  </property>
  <property>
    <name>heddle.resourcemanager.files-dir</name>
    <value>/var/lib/heddle-rm/files</value>
  </property>
  <property>
    <name>yarn.nodemanager.local-dirs</name>
    <value>/var/lib/heddle-nm/local</value>
  </property>
  <property>
    <name>yarn.nodemanager.log-dirs</name>
    <value>/var/lib/heddle-nm/logs</value>
  </property>
</configuration>
