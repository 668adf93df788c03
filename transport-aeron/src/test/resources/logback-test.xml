<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <!-- The tests provoke these by the thousand. -->
  <logger name="dev.heddle.transport.Rejections" level="WARN" additivity="false"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
