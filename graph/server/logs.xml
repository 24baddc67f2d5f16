<?xml version="1.0" encoding="UTF-8"?>
<!-- everwhen rewrites this file at each start. -->
<Configuration status="ERROR" packages="org.neo4j.logging.log4j">
  <Appenders>
    <RollingRandomAccessFile name="{appender}" fileName="${config:server.directories.logs}/{file}"
                             filePattern="$${config:server.directories.logs}/{file}.%i">
      <PatternLayout pattern="%d{yyyy-MM-dd HH:mm:ss} %p %m%n"/>
      <Policies>
        <SizeBasedTriggeringPolicy size="2 MB"/>
      </Policies>
      <DefaultRolloverStrategy fileIndex="min" max="2"/>
    </RollingRandomAccessFile>
  </Appenders>
  <Loggers>
    <Root level="{level}">
      <AppenderRef ref="{appender}"/>
    </Root>
  </Loggers>
</Configuration>
