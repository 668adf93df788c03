<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.heddle</groupId>
    <artifactId>heddle-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>heddle-simulator</artifactId>
  <description>The core under simulated time.</description>

  <dependencies>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-config</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-policies</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
