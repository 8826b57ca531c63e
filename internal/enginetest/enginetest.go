// Package enginetest gives each test a private corner of the real engines, and
// the path of the real data sets.
//
// The engines are shared by all tests of a run and named by environment
// variables, which `make test` sets. Without them a test skips and says why,
// except in CI, where it fails so that green means the tests ran. Starting the
// engines is the job of the with-engines command.
package enginetest

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The environment variables that tell tests where the engines and data are.
const (
	ClickHouseVariable = "ASSORT_TEST_CLICKHOUSE" // clickhouse://user:password@host:port
	SearchVariable     = "ASSORT_TEST_SEARCH"     // http://host:port
	DataVariable       = "ASSORT_TESTDATA"        // a folder of data sets
)

// Data returns the absolute path of a data set, or of a file in one.
func Data(t testing.TB, name string) string {
	t.Helper()
	root := Require(t, DataVariable, "set it to the folder that holds "+name)
	path, err := filepath.Abs(filepath.Join(root, name))
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		t.Fatalf("find data set %s under %s: %v", name, DataVariable, err)
	}
	return path
}

// Require returns the variable's value, or ends the test if it has none.
func Require(t testing.TB, variable, wayOut string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value != "" {
		return value
	}
	end := t.Skipf
	if os.Getenv("CI") == "true" {
		end = t.Fatalf
	}
	end("%s is not set; %s", variable, wayOut)
	return ""
}

// freshName is valid both as a database name and as the start of an index name.
func freshName() string {
	return "test" + strings.ToLower(rand.Text()[:12])
}
