<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.heddle</groupId>
    <artifactId>heddle-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>heddle-protocol</artifactId>
  <description>Ids, records, their JSON, and tokens.</description>

  <dependencies>
    <dependency>
      <groupId>dev.heddle</groupId>
      <artifactId>heddle-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>2.22.1</version>
    </dependency>
  </dependencies>

  <profiles>
    <!-- The jars of sources and Javadoc. `./heddle` skips tests, and these with them. -->
    <profile>
      <id>api</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
