<?xml version="1.0" encoding="UTF-8"?>
<!--
  Pins MEKA and the libraries that its classifiers call. `mvn validate` copies them to target/.
  They are listed one by one, since MEKA's own dependencies would bring a second Weka and a GUI.
-->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>mlplug</groupId>
  <artifactId>mlplug-meka</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <phase>validate</phase>
            <goals><goal>copy</goal></goals>
          </execution>
        </executions>
        <configuration>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <artifactItems>
            <item><groupId>net.sf.meka</groupId><artifactId>meka</artifactId><version>1.9.9</version></item>
            <!-- For the MULAN wrapper. -->
            <item><groupId>net.sf.meka.thirdparty</groupId><artifactId>mulan</artifactId><version>1.4.0</version></item>
            <!-- For BCC's spanning tree. -->
            <item><groupId>net.sf.meka.thirdparty</groupId><artifactId>mst</artifactId><version>4.0</version></item>
            <!-- For the neural networks and PLST. -->
            <item><groupId>gov.nist.math</groupId><artifactId>jama</artifactId><version>1.0.3</version></item>
            <!-- For MLCBMaD. -->
            <item><groupId>org.kramerlab</groupId><artifactId>bmad</artifactId><version>2.4</version></item>
          </artifactItems>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
