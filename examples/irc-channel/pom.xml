<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>org.example</groupId>
  <artifactId>irc-channel</artifactId>
  <version>1.0</version>
  <description>An example channel for Laneway: IRC, with group chats and a socket.</description>

  <properties>
    <laneway.version>0.2.0</laneway.version>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <!-- The gateway supplies this, and with it plugin-api, Jackson and SLF4J. -->
    <dependency>
      <groupId>dev.laneway</groupId>
      <artifactId>plugin-support</artifactId>
      <version>${laneway.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.laneway</groupId>
      <artifactId>channel-testkit</artifactId>
      <version>${laneway.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.laneway</groupId>
      <artifactId>platform-fakes</artifactId>
      <version>${laneway.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>irc-channel</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.7.0</version>
        <configuration>
          <argLine>--enable-native-access=ALL-UNNAMED</argLine>
          <failIfNoTests>true</failIfNoTests>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
