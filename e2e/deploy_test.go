package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assort-dev/assort/internal/kafka/kafkatest"
)

// tool runs a program that `make test` installs, in the repository's root, with only the given environment.
func tool(t *testing.T, env []string, name string, args ...string) (string, error) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil && os.Getenv("CI") != "true" {
		t.Skipf("%s is not installed; run make test", name)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = "..", append([]string{"HOME=" + t.TempDir()}, env...)
	said, err := cmd.CombinedOutput()
	return string(said), err
}

func deployed(t *testing.T, name string) string {
	text, err := os.ReadFile("../deploy/" + name)
	must(t, err)
	return string(text)
}

func TestEveryAlertFiresOnItsFaultAndNotBefore(t *testing.T) {
	t.Parallel()
	for _, args := range []string{"check config deploy/prometheus/prometheus.yml", "test rules deploy/prometheus/alerts_test.yml"} {
		if said, err := tool(t, nil, "promtool", strings.Fields(args)...); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, said)
		}
	}
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(deployed(t, "prometheus/alerts.yml"), -1) {
		wantText(t, deployed(t, "prometheus/alerts_test.yml"), "alertname: "+alert[1]+"\n")
	}
}

func TestTheDashboardAndAlertsReadSeriesThatAreServed(t *testing.T) {
	t.Parallel()
	shop := newShop(t, object{
		"products": object{"path": "products.csv", "key": "sku"}, "tags": object{"hush_stock": object{"live": true}},
		"sources": []object{{"name": "hush_costs", "path": "costs.csv", "key": "sku"}},
		"streams": []object{{"name": "hush_views", "key": "sku", "time": "at"}},
		"live":    object{"kafka": object{"brokers": kafkatest.Start(t, "hush_topic").Config.Brokers, "topic": "hush_topic"}},
	}, map[string]string{"products.csv": "sku,hush_stock\na,1\n", "costs.csv": "sku,cost\na,2\n"})
	server := shop.serve("serve")
	server.build("2026-03-01")
	server.call("PUT /pools/hush_pool", object{"rule": "cost > 1"})
	server.call("POST /streams/hush_views/rows", []object{{"sku": "a", "at": "2026-03-01 10:00:00"}})
	server.token = ""
	var metrics string
	server.await("the stores answer a scrape in time", func() bool {
		_, metrics = server.send("GET /metrics", nil)
		return strings.Contains(metrics, `assort_engine_up{engine="clickhouse"} 1`) && strings.Contains(metrics, "assort_stream_writes_total 1\n") &&
			strings.Contains(metrics, `assort_build_rows{outcome="loaded"} 2`) && strings.Contains(metrics, "assort_last_build_state") && strings.Contains(metrics, "assort_live_updates_total")
	})
	if strings.Contains(metrics, "hush") {
		t.Errorf("a user's name for something is in:\n%s", metrics)
	}

	var dashboard struct {
		Panels []struct {
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	must(t, json.Unmarshal([]byte(deployed(t, "grafana/assort.json")), &dashboard))
	series, rules := regexp.MustCompile(`assort_\w+`), "groups:\n- name: panels\n  rules:\n"
	wantSeries := func(name, label string) {
		if !regexp.MustCompile(`(?m)^` + name + `\b.*` + label).MatchString(metrics) {
			t.Errorf("/metrics has no %s %s", name, label)
		}
	}
	for _, name := range series.FindAllString(deployed(t, "prometheus/alerts.yml"), -1) {
		wantSeries(name, "")
	}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			label := ""
			if _, rest, found := strings.Cut(target.LegendFormat, "{{"); found {
				name, _, _ := strings.Cut(rest, "}}")
				label = name + "="
			}
			for _, name := range series.FindAllString(target.Expr, -1) {
				wantSeries(name, label)
			}
			rules += fmt.Sprintf("  - {record: panel, expr: %q, labels: {at: '%d'}}\n", strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"), len(rules))
		}
	}
	shop.write(map[string]string{"panels.yml": rules})
	if said, err := tool(t, nil, "promtool", "check", "rules", shop.dir+"/panels.yml"); err != nil || len(dashboard.Panels) == 0 {
		t.Errorf("the queries of %d panels: %v\n%s", len(dashboard.Panels), err, said)
	}
}

func TestComposeNeedsEveryPasswordAndPublishesTwoPorts(t *testing.T) {
	t.Parallel()
	var secrets []string
	for name := range strings.FieldsSeq("ASSORT_ADMIN_TOKEN CLICKHOUSE_PASSWORD ELASTIC_PASSWORD GRAFANA_PASSWORD POSTGRES_PASSWORD REDIS_PASSWORD") {
		secrets = append(secrets, name+"=hunter2")
	}
	compose := func(env []string) (string, error) {
		return tool(t, env, "docker-compose", "--env-file", os.DevNull, "config", "--format", "json")
	}
	for i, secret := range secrets {
		name, _, _ := strings.Cut(secret, "=")
		if said, err := compose(slices.Delete(slices.Clone(secrets), i, i+1)); err == nil || !strings.Contains(said, name) {
			t.Errorf("without %s: %v\n%s", name, err, said)
		}
	}
	said, err := compose(secrets)
	if err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	var project struct {
		Configs  map[string]struct{ File string }
		Services map[string]struct {
			Command     []string
			Environment map[string]string
			Ports       []struct{ Published string }
			Volumes     []struct{ Source string }
		}
	}
	must(t, json.Unmarshal([]byte(said), &project))
	published, files := map[string]string{}, []string{project.Configs["clickhouse"].File, project.Configs["keeper"].File}
	for name, service := range project.Services {
		for _, port := range service.Ports {
			published[name] += port.Published
		}
		for _, volume := range service.Volumes {
			if strings.Contains(volume.Source, "/deploy/") {
				files = append(files, volume.Source)
			}
		}
		if strings.Contains(fmt.Sprint(service.Command), "hunter2") {
			t.Errorf("%s has a password in its command", name)
		}
	}
	if diff := cmp.Diff(map[string]string{"assort": "8080", "grafana": "3000"}, published); diff != "" {
		t.Error(diff)
	}
	for _, file := range files {
		_, err := os.Stat(file)
		must(t, err)
	}
	var env []string
	for name, value := range project.Services["assort"].Environment {
		env = append(env, name+"="+value)
	}
	if said, err := tool(t, env, program, "serve", "--check", "--config", "deploy/assort.yaml"); err != nil {
		t.Errorf("%v\n%s", err, said)
	}
}
