package locate

import (
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// store is a disk or a bucket that a test can fill.
type store struct {
	finder Finder
	prefix string
	put    func(name, content string)
}

func onDisk(t *testing.T) store {
	base := filepath.Join(t.TempDir(), "env=test", ".shop [1]")
	return store{finder: Finder{Base: base}, put: func(name, content string) {
		name = filepath.Join(base, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}}
}

func inS3(t *testing.T) store {
	backend := s3mem.New()
	if err := backend.CreateBucket("shop"); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(gofakes3.New(backend).Server())
	t.Cleanup(server.Close)
	config := S3Config{Endpoint: server.URL, Region: "us-east-1", AccessKey: "test", SecretKey: "test"}
	return store{Finder{S3: config, Scratch: t.TempDir()}, "s3://shop/", func(name, content string) {
		headers := map[string]string{"Last-Modified": "Sun, 01 Mar 2026 02:00:00 GMT"}
		if _, err := backend.PutObject("shop", name, headers, strings.NewReader(content), int64(len(content)), nil); err != nil {
			t.Fatal(err)
		}
	}}
}

func eachStore(t *testing.T, test func(*testing.T, store)) {
	for name, open := range map[string]func(*testing.T) store{"disk": onDisk, "s3": inS3} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			for _, name := range []string{
				"products.csv", "~$products.csv", "export [old]/a.csv", "_staging/a.csv",
				"stock/dt=1/part-10.csv", "stock/dt=1/part-2.csv", "stock/dt=1/_SUCCESS", "stock/dt=1/.part-2.csv.crc",
				"stock/dt=1/_temporary/part-3.csv", "stock/dt=10/part-1.csv",
				"sales/city=S%C3%A3o%2FPaulo/tier=__HIVE_DEFAULT_PARTITION__/off=50%/a=b.csv",
			} {
				s.put(name, "in "+name)
			}
			test(t, s)
		})
	}
}

func (s store) list(t *testing.T, pattern string) []File {
	t.Helper()
	files, err := s.finder.List(t.Context(), s.prefix+pattern)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestList(t *testing.T) {
	const day1 = "stock/dt=1/part-2.csv stock/dt=1/part-10.csv"
	eachStore(t, func(t *testing.T, s store) {
		for name, c := range map[string]struct{ pattern, want string }{
			"a file is itself":                          {"products.csv", "products.csv"},
			"a folder is in natural order, less litter": {"stock/dt=1/", day1},
			"a folder is read to any depth":             {"stock", day1 + " stock/dt=10/part-1.csv"},
			"a glob skips workbook locks":               {"*.csv", "products.csv"},
			"a glob may match folders":                  {"stock/dt=?", day1},
			"a file that is matched twice is read once": {"stock/**", day1 + " stock/dt=10/part-1.csv"},
			"a glob has alternatives":                   {"stock/*/part-{1,2}.csv", "stock/dt=1/part-2.csv stock/dt=10/part-1.csv"},
			"a literal path beats a glob":               {"export [old]/a.csv", "export [old]/a.csv"},
			"a literal folder may hold a glob":          {"export [old]/*.csv", "export [old]/a.csv"},
			"a hidden folder is read when named":        {"_staging", "_staging/a.csv"},
			"a glob may spell out a hidden folder":      {"stock/*/_temporary/*", "stock/dt=1/_temporary/part-3.csv"},
		} {
			t.Run(name, func(t *testing.T) {
				var names []string
				for _, file := range s.list(t, c.pattern) {
					names = append(names, strings.TrimPrefix(file.Name, s.prefix))
				}
				if got := strings.Join(names, " "); got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
			})
		}
		for _, pattern := range []string{"product", "stock/dt=2/", "stock/*.orc", "none/*/*.csv", "products.csv/x"} {
			if _, err := s.finder.List(t.Context(), s.prefix+pattern); !errors.Is(err, ErrNoFiles) {
				t.Errorf("%s: got %v, want ErrNoFiles", pattern, err)
			}
		}
	})
}

func TestPartitionsComeFromTheFoldersAsWritten(t *testing.T) {
	eachStore(t, func(t *testing.T, s store) {
		want := []Partition{{"city", "São/Paulo"}, {"tier", ""}, {"off", "50%"}}
		if diff := cmp.Diff(want, s.list(t, "sales/city=S%C3%A3o%2FPaulo")[0].Partitions); diff != "" {
			t.Error(diff)
		}
	})
}

func TestReadyNeedsTheMarkerEverywhere(t *testing.T) {
	eachStore(t, func(t *testing.T, s store) {
		for pattern, want := range map[string]bool{
			"stock/dt=1/": true, "stock/dt=1/part-2.csv": true, "stock/dt=1/*.csv": true,
			"stock/dt=10": false, "stock/dt=*": false, "stock/dt=2": false,
		} {
			if got, err := s.finder.Ready(t.Context(), s.prefix+pattern, "_SUCCESS"); got != want || err != nil {
				t.Errorf("%s: got %v, %v; want %v", pattern, got, err, want)
			}
		}
	})
}

func TestFetchGivesTheContentAndFingerprintFollowsIt(t *testing.T) {
	eachStore(t, func(t *testing.T, s store) {
		seen := map[string]bool{}
		for _, content := range []string{"first", "the second"} {
			s.put("new.csv", content)
			files := s.list(t, "new.csv")
			local, err := s.finder.Fetch(t.Context(), files[0])
			if err != nil {
				t.Fatal(err)
			}
			if got, err := os.ReadFile(local); string(got) != content || !filepath.IsAbs(local) || filepath.Base(local) != "new.csv" {
				t.Errorf("%s holds %q, %v", local, got, err)
			}
			if seen[Fingerprint(files)] || Fingerprint(files) != Fingerprint(s.list(t, "new.csv")) {
				t.Error("the fingerprint does not follow the file")
			}
			seen[Fingerprint(files)] = true
		}
	})
}

func TestObjectReplacedAfterListingIsRefused(t *testing.T) {
	s := inS3(t)
	s.put("a.csv", "old")
	listed := s.list(t, "a.csv")
	s.put("a.csv", "new")
	if _, err := s.finder.Fetch(t.Context(), listed[0]); err == nil || !strings.Contains(err.Error(), "replaced") {
		t.Errorf("got %v", err)
	}
}

func TestPathsMayLeaveTheBaseAndFollowLinks(t *testing.T) {
	s := onDisk(t)
	s.put("../real/a.csv", "x")
	s.put("data/b.csv", "x")
	if err := os.Symlink("../../real", filepath.Join(s.finder.Base, "data", "link")); err != nil {
		t.Fatal(err)
	}
	absolute := filepath.Join(s.finder.Base, "data", "b.csv")
	for pattern, want := range map[string]string{"../real/*": "../real/a.csv", "./data": "data/link/a.csv", absolute: absolute} {
		if files := s.list(t, pattern); files[len(files)-1].Name != want {
			t.Errorf("%s: got %v, want %s last", pattern, files, want)
		}
	}
}

func TestPasswordInEndpointStaysOutOfTheError(t *testing.T) {
	s := inS3(t)
	s.finder.S3.Endpoint = strings.Replace(s.finder.S3.Endpoint, "://", "://user:hunter2@", 1)
	if _, err := s.finder.List(t.Context(), "s3://shop/a.csv"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
