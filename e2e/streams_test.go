package e2e

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/kafka"
	"github.com/assort-dev/assort/internal/kafka/kafkatest"
)

func TestWaterMetersGiveTheirTrueUseHoweverTheyAreSent(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(enginetest.Data(t, "water-meters"), "readings.csv"))
	must(t, err)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	header, inOrder, shuffled := lines[0], lines[1:], slices.Clone(lines[1:])
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	arrivals := map[string][]string{"ordered": inOrder, "shuffled": shuffled, "twice": slices.Concat(inOrder, shuffled)}

	var streams []object
	for name := range arrivals {
		streams = append(streams, object{
			"name": name, "key": "user key", "time": "datetime", "cumulative": []string{"meter reading"},
			"checks": object{"not negative": "`meter reading` >= 0"},
		})
	}
	shop := newShop(t, object{"timezone": "Europe/Madrid", "streams": streams}, nil)
	server := shop.serve("serve")
	litres := []object{{"name": "litres", "fn": "sum", "of": "meter reading"}}
	months := map[string]bool{}
	for name, arrival := range arrivals {
		for part := range slices.Chunk(arrival, 5000) {
			shop.write(map[string]string{"part.csv": header + "\n" + strings.Join(part, "\n")})
			wantFields(t, name, shop.json("streams", "send", name, "part.csv"), fmt.Sprintf("{accepted: %d, rejected: 0}", len(part)))
		}
		byMeter := server.call("POST /query", object{"source": name, "dimensions": []string{"user key"}, "measures": litres})
		wantFields(t, name, byMeter, "{rows: [{litres: 106659}, {litres: 48950}, {litres: 81416}, {litres: 82954}]}")

		byMonth := server.call("POST /query", object{"source": name, "dimensions": []string{"time:month"}, "measures": litres})["rows"].([]any)
		total := decimal.Zero
		for _, row := range byMonth {
			total = total.Add(decimal.RequireFromString(fmt.Sprint(row.(object)["litres"])))
		}
		if months[fmt.Sprint(byMonth)] = true; len(byMonth) != 12 || total.IntPart() != 106659+48950+81416+82954 {
			t.Errorf("%s: the months are %v", name, byMonth)
		}
	}
	if len(months) != 1 {
		t.Errorf("the months depend on the order of arrival: %v", months)
	}
}

func TestViewsFromKafkaSurviveAKillAndMakeProductsTrend(t *testing.T) {
	var received output
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(&received, r.Body)
	}))
	defer receiver.Close()
	topic := kafkatest.Start(t, "views")
	shop := newShop(t, object{
		"products": object{"path": "products.csv", "key": "sku"},
		"streams": []object{{
			"name": "views", "key": "sku", "time": "at",
			"kafka":    object{"brokers": topic.Config.Brokers, "topic": "views"},
			"lookup":   []object{{"path": "pages.csv", "key": "page"}},
			"features": object{"views_1h": object{"fn": "count", "window": "1h"}},
			"alerts":   object{"rush": object{"fn": "count", "window": "1h", "per": "sku", "above": 2500}},
		}},
	}, map[string]string{"products.csv": "sku,brand\na,Acme\nb,Borg\nc,Acme\n", "pages.csv": "page,channel\nhome,web\n"})
	server := shop.serve("serve")
	server.build("2026-03-01")
	shop.run("webhooks", "set", "ops", "--url", receiver.URL, "--event", "stream.alert")

	view := func(sku string, times int) {
		records := make([]kafka.Record, times)
		for i := range records {
			value := fmt.Appendf(nil, `{"sku": %q, "at": %q, "page": "home"}`, sku, time.Now().Format(time.RFC3339))
			records[i] = kafka.Record{Partition: int32(i % kafkatest.Partitions), Value: value}
		}
		topic.Send(t, records...)
	}
	view("a", 1000)
	server.await("the first views are in", func() bool {
		return fmt.Sprint(server.call("POST /select", object{"rule": "views_1h = 1000"})["count"]) == "1"
	})
	view("a", 2000)
	server.end(syscall.SIGKILL)
	view("b", 7)
	view("unknown", 1)

	server = shop.serve("serve")
	server.await("all views are in", func() bool {
		return fmt.Sprint(server.call("POST /select", object{"rule": "views_1h in (0, 7, 3000)"})["count"], server.call("POST /select", object{"rule": "views_1h > 0"})["count"]) == "32" &&
			strings.Contains(shop.run("streams"), "3,008")
	})
	wantFields(t, "by brand", server.call("POST /query", object{"source": "views", "dimensions": []string{"brand", "channel"}}),
		"{rows: [{brand: Acme, channel: web, count: 3000}, {brand: Borg, count: 7}, {brand: null, count: 1}]}")
	wantFields(t, "by rule", server.call("POST /query", object{"source": "views", "rule": "brand != 'Acme'"}), "{total: {count: 7}}")
	server.await("the alert is sent", func() bool { return strings.Contains(received.String(), `"subject":"a"`) })
}
