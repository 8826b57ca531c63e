package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const smallCatalogue = "sku,title,brand,price\n007,牛奶,Acme,1.50\n7,=1+1,Acme,20\nb,Red \x1b[31mtea,Borg,3\nc,Mug,,\n"

func smallConfig() object {
	return object{"products": object{"path": "products.csv", "key": "sku", "title": "title"}}
}

func smallShop(t *testing.T) *shop {
	return newShop(t, smallConfig(), map[string]string{"products.csv": smallCatalogue})
}

func TestCommandsWorkAlikeWithAndWithoutAServer(t *testing.T) {
	for _, way := range []string{"alone", "beside a server"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			shop := smallShop(t)
			if way != "alone" {
				shop.serve("serve")
			}
			wantText(t, shop.refuse("select"), "assort build")
			wantText(t, shop.run("build", "--day", "2026-03-01"), "published", "4 products")

			for command, want := range map[string]string{
				"select|price > 1|--sort|-price|--columns|title,price": `3 products on 2026-03-01

sku  title         price
7    =1+1             20
b    Red �[31mtea      3
007  牛奶            1.5
`,
				"query|--by|brand|--measure|count,total=sum(price)": `brand      count  total
Acme           2   21.5
Borg           1      3
(missing)      1      0
(total)        4   24.5
`,
			} {
				if diff := cmp.Diff(want, shop.run(strings.Split(command, "|")...)); diff != "" {
					t.Errorf("%s (-want +got):\n%s", command, diff)
				}
			}
			wantText(t, shop.refuse("select", "prise > 1"), `did you mean "price"?`, "^^^^^")
			wantText(t, shop.run("tags"), "price", "decimal")
			wantText(t, shop.run("tags", "brand"), "Acme")

			shop.run("select", "brand = 'Acme'", "--columns", "title", "--out", "acme.csv")
			const exported = "sku,title\n007,牛奶\n7,'=1+1\n"
			shop.refuse("select", "prise > 1", "--out", "acme.csv")
			if got := shop.read("acme.csv"); got != exported {
				t.Errorf("the file holds %q; want %q", got, exported)
			}

			shop.write(map[string]string{"products.csv": smallCatalogue + "d,Pot,Cora,4\ne,too,many,cells,here\n"})
			wantText(t, shop.refuse("build", "--day", "2026-03-02"), "held", "assort builds release 2")
			wantText(t, shop.run("builds", "show"), "products.csv, line 7")
			wantText(t, shop.run("builds", "rejects", "2", "--source", "products"), "too,many,cells")
			wantFields(t, "while held", shop.json("select"), "{count: 4}")
			shop.run("builds", "release", "2")
			wantFields(t, "once released", shop.json("select"), "{count: 5}")
			shop.run("builds", "rollback")
			wantFields(t, "once rolled back", shop.json("select"), "{count: 4}")
		})
	}
}

func TestInitWritesAConfigOnceAndItPassesTheCheck(t *testing.T) {
	shop := emptyShop(t)
	shop.write(map[string]string{"products.csv": smallCatalogue})
	wantText(t, shop.refuse("build"), "assort init")
	shop.run("init", "products.csv")
	shop.run("serve", "--check")
	shop.write(map[string]string{"assort.yaml": "produts: {}\n"})
	wantText(t, shop.refuse("init", "products.csv"), "exists already")
	wantText(t, shop.refuse("serve", "--check"), "assort.yaml, line 1", `did you mean "products"?`)
}

func TestFractionReachesALiveTagByTheWayOutThatItsRefusalGives(t *testing.T) {
	shop := newShop(t, object{"products": object{"path": "products.csv", "key": "sku"}, "tags": object{"price": object{"live": true}}},
		map[string]string{"products.csv": "sku,price\na,5\nb,6\n", "prices.csv": "sku;price\na;4,5\nb;7\n"})
	shop.run("build")
	wantText(t, shop.refuse("live", "send", "prices.csv"), "price: {type: decimal, live: true}")
	shop.configure(object{"products": object{"path": "products.csv", "key": "sku"}, "tags": object{"price": object{"type": "decimal", "live": true}}})
	shop.run("build")
	shop.run("live", "set", "a", "price=4.5")
	wantFields(t, "the values", shop.json("select", "--columns", "price"), `{items: [{tags: {price: 4.5}}, {tags: {price: 7}}]}`)
}

func TestCommandsThatStartTogetherAllSucceed(t *testing.T) {
	shop := smallShop(t)
	shop.run("build")
	var selections, builds []*process
	crowd := func() {
		for range 6 {
			selections = append(selections, shop.start("select", "price > 1"))
		}
	}
	crowd()
	builds = append(builds, shop.start("build"), shop.start("build"))
	crowd()
	for _, build := range builds {
		wantText(t, build.succeed(), "published")
	}
	crowd()
	server := shop.serve("serve")
	crowd()
	if code := server.end(syscall.SIGTERM); code != 0 {
		t.Errorf("SIGTERM ended the server with %d:\n%s", code, &server.stderr)
	}
	for _, selection := range selections {
		wantText(t, selection.succeed(), "3 products")
	}
}

func TestServerSaysWhatIsInItsWay(t *testing.T) {
	shop := smallShop(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	wantText(t, shop.refuse("serve", "--listen", taken.Addr().String()), "already in use", "--listen")
	shop.serve("serve")
	wantText(t, shop.refuse("serve", "--listen", "127.0.0.1:0"), "already serves")
	shop.write(map[string]string{"other.yaml": shop.read("assort.yaml")})
	wantText(t, shop.refuse("build", "--config", "other.yaml"), "not from other.yaml")
}

func TestTokenIsShownOnceAndCanBeReplaced(t *testing.T) {
	shop := smallShop(t)
	shop.token = ""
	first := shop.serve("serve")
	first.end(syscall.SIGTERM)
	old := shownToken.FindString(first.stdout.String())

	server := shop.serve("serve")
	status := func(token string) int {
		server.token = token
		status, _ := server.try("GET /builds", nil)
		return status
	}
	if shown := server.stdout.String() + server.stderr.String() + first.stderr.String(); status(old) != http.StatusOK || shownToken.MatchString(shown) {
		t.Fatalf("the token %q must work after a restart, and be in no log:\n%s", old, shown)
	}
	fresh := strings.TrimSpace(shop.run("token"))
	if got := []int{status(old), status(fresh), status(old), status("")}; !cmp.Equal(got, []int{401, 200, 401, 401}) {
		t.Errorf("the old, fresh, old and no token got %v", got)
	}
}

func TestEveryRouteOfTheDocumentNeedsTheToken(t *testing.T) {
	server := smallShop(t).serve("serve")
	var document struct{ Paths map[string]object }
	_, text := server.send("GET /api/openapi.json", nil)
	must(t, json.Unmarshal([]byte(text), &document))
	if document.Paths["/api/v1/select"] == nil {
		t.Fatalf("the document lacks /select: %s", text)
	}
	for _, server.token = range []string{"", adminToken + "x"} {
		for path, operations := range document.Paths {
			for method := range operations {
				call := strings.ToUpper(method) + " " + strings.NewReplacer("{id}", "1", "{name}", "price").Replace(path)
				if status, _ := server.send(call, nil); status != http.StatusUnauthorized && !strings.HasPrefix(path, "/auth/") {
					t.Errorf("%s with the token %q got %d", call, server.token, status)
				}
			}
		}
	}
}

func TestServerBuildsFromTheConfigAsItIsNow(t *testing.T) {
	shop := smallShop(t)
	server := shop.serve("serve")
	config := smallConfig()
	config["tags"] = object{"double": object{"formula": "price * 2"}}
	shop.configure(config)
	server.build("2026-03-01")
	shop.write(map[string]string{"assort.yaml": shop.read("assort.yaml") + "sorces: []\n"})
	wantText(t, shop.refuse("build"), `did you mean "sources"?`)
	wantFields(t, "the new tag", server.call("POST /select", object{"rule": "double = 40"}), "{count: 1}")
}
