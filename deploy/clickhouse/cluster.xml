<clickhouse>
    <remote_servers replace="true">
        <assort>
            <secret from_env="CLICKHOUSE_PASSWORD"/>
            <shard>
                <internal_replication>true</internal_replication>
                <replica><host>clickhouse-1a</host><port>9000</port></replica>
                <replica><host>clickhouse-1b</host><port>9000</port></replica>
            </shard>
            <shard>
                <internal_replication>true</internal_replication>
                <replica><host>clickhouse-2a</host><port>9000</port></replica>
                <replica><host>clickhouse-2b</host><port>9000</port></replica>
            </shard>
        </assort>
    </remote_servers>
    <interserver_http_credentials>
        <user>replicas</user>
        <password from_env="CLICKHOUSE_PASSWORD"/>
    </interserver_http_credentials>
    <zookeeper>
        <node><host>keeper</host><port>9181</port></node>
    </zookeeper>
    <prometheus>
        <endpoint>/metrics</endpoint>
        <port>9363</port>
    </prometheus>
</clickhouse>
