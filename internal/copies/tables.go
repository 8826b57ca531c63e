package copies

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/internal/sqltext"
)

// RevisionColumn numbers the writes to a stream's tables.
const RevisionColumn = "revision"

// kind is how a family of home tables changes.
type kind struct {
	// rising is a column whose value in a new row is at least that of every old one.
	rising string
	// hashed says that two copies may hold as many rows and yet not the same, after writes that were never acknowledged.
	hashed bool
	// stream says that rows replace each other.
	stream bool
	// replicated says that ClickHouse copies the rows where there is a Keeper. Numbers are not left to it:
	// a server that came back would bring numbers of a failed build, which have since gone to other keys.
	replicated bool
	large      bool // the storage policy applies
}

// kinds goes by what precedes the instance in a table's name. A build's own tables have the zero kind.
var kinds = map[string]kind{
	"numbers":  {rising: generation.NumberColumn, hashed: true},
	"visitors": {rising: generation.NumberColumn, hashed: true},
	"reads":    {hashed: true},
	"rows":     {replicated: true, large: true},
	"stream":   {rising: RevisionColumn, hashed: true, stream: true, replicated: true, large: true},
	"lookup":   {},
}

func kindOf(name string) kind {
	family, _, _ := strings.Cut(name, "_")
	return kinds[family]
}

func isHome(instance, name string) bool {
	if _, role, ofBuild := generation.ParseTable(instance, name); ofBuild {
		return role == generation.DatesRole || role == generation.RejectsRole ||
			strings.HasPrefix(role, generation.EventsRole) && !strings.HasPrefix(role, generation.ScratchRole)
	}
	family, rest, _ := strings.Cut(name, "_")
	_, known := kinds[family]
	return known && (rest == instance || strings.HasPrefix(rest, instance+"_"))
}

// Choice picks home tables by name.
type Choice = func(table string) bool

// All is the Choice of every home table.
func All(string) bool { return true }

// Built is the Choice of the tables that builds write.
func Built(table string) bool { return !kindOf(table).stream }

// Under returns the Choice of the tables whose names start alike.
func Under(prefix string) Choice {
	return func(table string) bool { return strings.HasPrefix(table, prefix) }
}

// Definition is what follows the name in the statement that makes a table or a dictionary.
// It names no server, database, disk or password, so it holds anywhere.
type Definition string

const sourceMark = "SOURCE(%s)"

var (
	replicatedEngine = regexp.MustCompile(`ENGINE = Replicated(\w+)\('([^']*)', '[^']*'(?:, )?([^)]*)\)`)
	plainEngine      = regexp.MustCompile(`ENGINE = (\w*MergeTree)(?:\(([^)]*)\))?`)
	storagePolicy    = regexp.MustCompile(`storage_policy = '(?:[^'\\]|\\.)*', `)
	clickHouseSource = regexp.MustCompile(`SOURCE\(CLICKHOUSE\(.* TABLE '(\w+)'.*\)\) (LIFETIME|LAYOUT)`)
	markedSource     = regexp.MustCompile(`SOURCE\((\w+)\)`)
)

// Define returns the definition in a create_table_query of system.tables.
func Define(name, statement string) Definition {
	_, text, _ := strings.Cut(statement, "."+name+" ")
	text = replaceFirst(clickHouseSource, text, func(m []string) string { return fmt.Sprintf(sourceMark, m[1]) + " " + m[2] })
	text = replaceFirst(replicatedEngine, text, func(m []string) string {
		return strings.TrimSuffix(fmt.Sprintf("ENGINE = %s(%s)", m[1], m[3]), "()")
	})
	return Definition(replaceFirst(storagePolicy, text, func([]string) string { return "" }))
}

// replaceFirst leaves later matches alone, which could be in a comment that a user wrote.
func replaceFirst(pattern *regexp.Regexp, text string, with func(match []string) string) string {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	return strings.Replace(text, match[0], with(match), 1)
}

// IsDictionary reports whether the definition is a dictionary's.
func (d Definition) IsDictionary() bool {
	head, _, _ := strings.Cut(string(d), " COMMENT '")
	return markedSource.MatchString(head)
}

// Create makes a home table or dictionary on one server, unless it is there. A table's definition must have SETTINGS.
func Create(ctx context.Context, db *clickhouse.DB, name string, d Definition) error {
	if d.IsDictionary() {
		return db.Exec(ctx, "CREATE DICTIONARY IF NOT EXISTS "+name+" "+replaceFirst(markedSource, string(d), func(m []string) string { return db.DictionarySource(m[1]) }))
	}
	node := clickhouse.Node{DB: db}
	if kindOf(name).replicated {
		nodes, err := db.Nodes(ctx)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(nodes, func(n clickhouse.Node) bool { return n.Address == db.Address() }); at >= 0 {
			node = nodes[at]
		}
	}
	return db.Exec(ctx, d.createSQL(node, name, name))
}

// Clone makes a table of one server that shares the files of a home table as it is now.
func Clone(ctx context.Context, db *clickhouse.DB, name string, d Definition, as string) error {
	if err := db.Exec(ctx, d.createSQL(clickhouse.Node{DB: db}, name, as)); err != nil {
		return err
	}
	return db.Exec(ctx, "ALTER TABLE "+as+" ATTACH PARTITION ALL FROM "+name)
}

// createSQL makes a table under its own name, or a draft of it under another. No draft is replicated.
func (d Definition) createSQL(node clickhouse.Node, name, as string) string {
	text, k := string(d), kindOf(name)
	if policy := node.StorageSettings(); k.large && len(policy) > 0 {
		text = strings.Replace(text, "SETTINGS ", "SETTINGS "+strings.Join(policy, ", ")+", ", 1)
	}
	if k.replicated && node.Replicated && as == name {
		text = replaceFirst(plainEngine, text, func(m []string) string {
			args := sqltext.Strings([]string{node.KeeperPath(name), node.Address})
			return fmt.Sprintf("ENGINE = Replicated%s(%s)", m[1], strings.TrimSuffix(args+", "+m[2], ", "))
		})
	}
	return "CREATE TABLE IF NOT EXISTS " + as + " " + text
}

// table is a home table on one server.
type table struct {
	definition Definition
	path       string            // in Keeper; "" if it is not replicated
	rows       map[string]uint64 // by partition
}

func (s *Set) inventory(ctx context.Context, db *clickhouse.DB, chosen Choice) (map[string]table, error) {
	var (
		name, statement string
		rows            map[string]uint64
	)
	tables, instance := map[string]table{}, s.store.Instance()
	err := db.Each(ctx, fmt.Sprintf(`SELECT name, create_table_query, counts FROM system.tables AS tables LEFT JOIN
		(SELECT table, sumMap(map(partition_id, rows)) AS counts FROM system.parts WHERE database = currentDatabase() AND active GROUP BY table) AS parts ON name = parts.table
		WHERE database = currentDatabase() AND position(name, %s) > 0 AND (engine = 'Dictionary' OR endsWith(engine, 'MergeTree'))`, sqltext.String("_"+instance)), func() error {
		if isHome(instance, name) && chosen(name) {
			t := table{definition: Define(name, statement), rows: rows}
			if match := replicatedEngine.FindStringSubmatch(statement); match != nil {
				t.path = match[2]
			}
			tables[name], rows = t, nil
		}
		return nil
	}, &name, &statement, &rows)
	return tables, err
}
