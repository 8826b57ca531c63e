package embedded

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"text/template"
)

// allocatorSettings hands freed memory back to the system within seconds.
// Otherwise an idle server keeps part of what its last query used.
const allocatorSettings = "background_thread:true,dirty_decay_ms:2000"

type clickHouseConfig struct {
	Dir      string
	Port     int
	Password string
	Groups   [][]int // the ports of a cluster's servers; none for a lone server

	KeeperHost, KeeperPort string
}

// The files are templates over clickHouseConfig; "html" escapes for XML too.
var clickHouseFiles = map[string]string{
	"boot.sql": "SYSTEM START LISTEN TCP;\n",

	// Without this the library forgets its query log when it stops.
	"db/metadata/system.sql": "ATTACH DATABASE system ENGINE=Ordinary\n",

	"config.xml": `<clickhouse>
  <path>{{html .Dir}}/db/</path>
  <tmp_path>{{html .Dir}}/tmp/</tmp_path>
  <users_config>{{html .Dir}}/users.xml</users_config>
  <listen_host>` + loopback + `</listen_host>
  <tcp_port>{{.Port}}</tcp_port>

  <!-- The library's pools default to two threads or none. -->
  <background_pool_size>16</background_pool_size>
  <background_schedule_pool_size>16</background_schedule_pool_size>
  <background_message_broker_schedule_pool_size>4</background_message_broker_schedule_pool_size>
  <background_distributed_schedule_pool_size>4</background_distributed_schedule_pool_size>

  <!-- The machine is shared with assort and the search engine. -->
  <max_server_memory_usage_to_ram_ratio>0.7</max_server_memory_usage_to_ram_ratio>
  <!-- The library cannot see its own memory, so a moving limit would fall as it fills. -->
  <memory_worker_dynamic_hard_limit>0</memory_worker_dynamic_hard_limit>
  <mark_cache_size>268435456</mark_cache_size>
  <index_mark_cache_size>67108864</index_mark_cache_size>
  <primary_index_cache_size>134217728</primary_index_cache_size>
  <parquet_metadata_cache_size>67108864</parquet_metadata_cache_size>

  <query_log>
    <database>system</database><table>query_log</table>
    <ttl>event_date + INTERVAL 8 DAY DELETE</ttl>
    <reserved_size_rows>256</reserved_size_rows>
  </query_log>

  <database_atomic_delay_before_drop_table_sec>0</database_atomic_delay_before_drop_table_sec>
  <max_table_size_to_drop>0</max_table_size_to_drop>
  <max_partition_size_to_drop>0</max_partition_size_to_drop>
{{- if .Groups}}

  <remote_servers><` + ClusterName + `>
  {{- range .Groups}}
    <shard><internal_replication>{{ne $.KeeperHost ""}}</internal_replication>
    {{- range .}}
      <replica>
        <host>` + loopback + `</host><port>{{.}}</port>
        <user>` + clickHouseUser + `</user><password>{{html $.Password}}</password>
      </replica>
    {{- end}}
    </shard>
  {{- end}}
  </` + ClusterName + `></remote_servers>
  <storage_configuration>
    <disks><first><path>{{html .Dir}}/first/</path></first><second><path>{{html .Dir}}/second/</path></second></disks>
    <policies><` + TwoDisks + `><volumes><main><disk>first</disk><disk>second</disk></main></volumes></` + TwoDisks + `></policies>
  </storage_configuration>
{{- else}}

  <!-- A build that outgrows the disk must leave room for the metadata and the live log. -->
  <storage_configuration><disks><default><keep_free_space_bytes>67108864</keep_free_space_bytes></default></disks></storage_configuration>
{{- end}}
{{- if .KeeperHost}}
  <zookeeper><node><host>{{html .KeeperHost}}</host><port>{{html .KeeperPort}}</port></node></zookeeper>
{{- end}}
</clickhouse>
`,

	"users.xml": `<clickhouse>
  <profiles>
    <default/>
    <boot><log_queries>0</log_queries><max_sessions_for_user>1</max_sessions_for_user></boot>
    <assort>
      <!-- Only users' queries are logged, which ask for it. -->
      <log_queries>0</log_queries><log_profile_events>0</log_profile_events><log_query_settings>0</log_query_settings>
      <!-- A mapped source file that shrinks while being read would crash the server. -->
      <storage_file_read_method>pread</storage_file_read_method>
      <!-- The library does not notice a write that fails, so a query must not spill onto a full disk. -->
      <min_free_disk_space_for_temporary_data>33554432</min_free_disk_space_for_temporary_data>
      <database_atomic_wait_for_drop_and_detach_synchronously>1</database_atomic_wait_for_drop_and_detach_synchronously>
    {{- if .Groups}}
      <!-- Clusters are for tests, which show that assort does not rely on a strict profile. -->
      <skip_unavailable_shards>1</skip_unavailable_shards>
    {{- end}}
    </assort>
  </profiles>
  <users>
    <!-- The host must log in without a password. It fills this user's only session, which keeps others out. -->
    <default>
      <password/>
      <profile>boot</profile>
      <networks><ip>` + loopback + `</ip></networks>
      <grants><query>GRANT SYSTEM LISTEN ON *.*</query></grants>
    </default>
    <` + clickHouseUser + `>
      <password_sha256_hex>{{.PasswordHash}}</password_sha256_hex>
      <profile>assort</profile>
      <networks><ip>` + loopback + `</ip></networks>
    </` + clickHouseUser + `>
  </users>
</clickhouse>
`,
}

// PasswordHash is the password as users.xml holds it.
func (c clickHouseConfig) PasswordHash() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.Password)))
}

// write lays out the server's folder, and clears what a killed server spilled.
func (c clickHouseConfig) write() error {
	if err := os.RemoveAll(filepath.Join(c.Dir, "tmp")); err != nil {
		return err
	}
	for _, folder := range []string{"db/metadata", "files", "tmp"} {
		if err := os.MkdirAll(filepath.Join(c.Dir, folder), 0o700); err != nil {
			return err
		}
	}
	for name, source := range clickHouseFiles {
		var text bytes.Buffer
		if err := template.Must(template.New(name).Parse(source)).Execute(&text, c); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(c.Dir, name), text.Bytes(), 0o600); err != nil {
			return err
		}
	}
	return nil
}
