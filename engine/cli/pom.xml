<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.heddle</groupId>
    <artifactId>heddle-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>heddle-cli</artifactId>
  <description>The heddle command and the end-to-end tests.</description>

  <dependencies>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-policies</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-simulator</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-resourcemanager</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-nodemanager</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-client</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
  </dependencies>
</project>
