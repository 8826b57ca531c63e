package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// nodeFolder is the only part of the engine's folder that OpenSearch can write.
const nodeFolder = "node"

// Paths are relative to nodeFolder, where OpenSearch runs, so that no character
// of the data folder's name means anything to YAML.
const searchSettings = `cluster.name: %s
node.name: assort
discovery.type: single-node
network.host: ` + loopback + `
http.port: %d
transport.port: 0
path.data: data
path.logs: tmp
# The watermarks are shares of the disk, and would block writes with many gigabytes free.
cluster.routing.allocation.disk.threshold_enabled: false
# The parallel collector lets garbage fill the heap, which this would take for memory in use.
indices.breaker.total.use_real_memory: false
`

// Everything goes to the console, and so into the log that the supervisor bounds.
const searchLogging = `status = error
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d{ISO8601} %-5p %c{1} %m%n
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
`

// javaArguments stands in for OpenSearch's launch script, which spends three
// more Java starts on working them out.
func javaArguments(install, node string) []string {
	home := filepath.Join(install, openSearchHome)
	return []string{
		"-Xms1g", "-Xmx1g", "-Xss1m", "-XX:MaxDirectMemorySize=512m",
		"-XX:+UseParallelGC", // loads as fast as G1 on few cores, in less memory
		"-XX:+UseCompactObjectHeaders",
		"-XX:+ExitOnOutOfMemoryError", // and be restarted
		"-XX:-UsePerfData",
		"-XX:ErrorFile=tmp/crash.log",
		"--add-modules=jdk.incubator.vector",
		"--enable-native-access=ALL-UNNAMED",
		"--sun-misc-unsafe-memory-access=allow",
		// OpenSearch's sandbox. It costs half the start, but the port has no password.
		"-javaagent:" + filepath.Join(home, "agent", "opensearch-agent.jar"),
		"-Djava.io.tmpdir=" + filepath.Join(node, "tmp"),
		"-Djava.awt.headless=true",
		"-Djava.locale.providers=SPI,CLDR",
		"-Djna.nosys=true",
		"-Dio.netty.noUnsafe=true",
		"-Dio.netty.noKeySetOptimization=true",
		"-Dio.netty.recycler.maxCapacityPerThread=0",
		"-Dio.netty.allocator.numDirectArenas=0",
		"-Dlog4j.shutdownHookEnabled=false",
		"-Dlog4j2.disable.jmx=true",
		"-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
		"-Dopensearch.distribution.type=tar",
		"-Dopensearch.bundled_jdk=true",
		"-Dopensearch.path.home=" + home,
		"-Dopensearch.path.conf=" + filepath.Join(node, "config"),
		"-cp", filepath.Join(home, "lib", "*"),
		"org.opensearch.bootstrap.OpenSearch",
	}
}

// writeSearchConfig lays out nodeFolder in dir. Under root it hands the folder
// to nobody, and so follows no link that leads out of it.
func writeSearchConfig(dir, cluster string, port int) error {
	path, err := makeFolder(filepath.Join(dir, nodeFolder), 0o700)
	if err != nil {
		return err
	}
	node, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer node.Close()

	err = errors.Join(
		node.RemoveAll("tmp"),
		node.Mkdir("tmp", 0o700),
		node.MkdirAll("config", 0o700),
		node.WriteFile("config/opensearch.yml", fmt.Appendf(nil, searchSettings, cluster, port), 0o600),
		node.WriteFile("config/log4j2.properties", []byte(searchLogging), 0o600),
	)
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	return fs.WalkDir(node.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return node.Lchown(name, nobody, nobody)
	})
}
