package clickhouse_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ClickHouse/ch-go/proto"
	"pgregory.net/rapid"

	"github.com/assort-dev/assort/internal/buildtest"
	"github.com/assort-dev/assort/internal/clickhouse"
	"github.com/assort-dev/assort/internal/enginetest"
	"github.com/assort-dev/assort/internal/sqltext"
	"github.com/assort-dev/assort/internal/vector"
	"github.com/assort-dev/assort/tags"
)

func TestAnyTextStaysTextAndIsCleanedAsInGo(t *testing.T) {
	db := buildtest.Open(t)
	awkward := rapid.StringOf(rapid.SampledFrom([]rune("'`\"\\?$1@a{}:; -\x00\t\n\u0085\u00a0\u2003\u3000e\u0301é奶")))
	rapid.Check(t, func(t *rapid.T) {
		text := awkward.Draw(t, "text")
		var got, cleaned string
		query := fmt.Sprintf("SELECT %s AS %s, %s", sqltext.String(text), sqltext.Name("n"+text), tags.CleanSQL("materialize("+sqltext.String(text)+")"))
		if err := db.Row(t.Context(), query, &got, &cleaned); err != nil || got != text || cleaned != tags.Clean(text) {
			t.Fatalf("got %q, cleaned to %q, error %v", got, cleaned, err)
		}
	})
}

func TestWrittenBlocksAreAllReadBack(t *testing.T) {
	db := buildtest.Open(t)
	for _, rows := range []int{0, 1, 3, 4, 7} {
		if err := db.Exec(t.Context(), "CREATE OR REPLACE TABLE t (items Array(String)) ENGINE = Memory"); err != nil {
			t.Fatal(err)
		}
		lists := new(proto.ColStr).Array()
		err := db.Write(t.Context(), "t", proto.Input{{Name: "items", Data: lists}}, func(send func() error) (err error) {
			for i := 1; i <= rows && err == nil; i++ {
				if lists.Append([]string{"", "x"}); i%3 == 0 {
					err = send()
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		var read strings.Builder
		err = db.Read(t.Context(), "SELECT items FROM t", func(block []vector.Vector) error {
			for row := range block[0].Rows() {
				first, end := block[0].Items(row)
				fmt.Fprintf(&read, "%d%s", end-first, block[0].Text(end-1))
			}
			return nil
		})
		if err != nil || read.String() != strings.Repeat("2x", rows) {
			t.Errorf("wrote %d rows and read %q, error %v", rows, read.String(), err)
		}
	}
	failure := errors.New("the file broke")
	if err := db.Write(t.Context(), "t", proto.Input{{Name: "items", Data: new(proto.ColStr).Array()}}, func(func() error) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got error %v, want the producer's", err)
	}
}

func TestAWrongPasswordIsRefusedWithoutBeingShown(t *testing.T) {
	config := enginetest.ClickHouse(t)
	config.Password = "not-the-password"
	if _, err := clickhouse.Open(t.Context(), config); err == nil || strings.Contains(err.Error(), config.Password) || !strings.Contains(err.Error(), config.Addresses[0]) {
		t.Errorf("got error %v, want one that names the server", err)
	}
}

func TestASettingThatTheServerLacksIsLeftOutAndTheOthersHold(t *testing.T) {
	db := buildtest.Open(t)
	ctx := clickhouse.WithSettings(t.Context(), clickhouse.Settings{"a_setting_of_a_later_release": 1, "max_block_size": 77})
	const query = "SELECT toUInt64(getSetting('max_block_size'))"
	var scanned, read uint64
	err := errors.Join(db.Row(ctx, query, &scanned), db.Read(ctx, query, func(block []vector.Vector) error {
		read = block[0].Uint(0)
		return nil
	}))
	if err != nil || scanned != 77 || read != 77 {
		t.Errorf("got %d and %d, error %v; want 77 from both", scanned, read, err)
	}
}

func TestAnAbandonedReadLeavesNoRowsForTheNext(t *testing.T) {
	db := buildtest.Open(t)
	enough := errors.New("enough")
	for i := range uint64(150) {
		err := db.Read(t.Context(), "SELECT number FROM numbers(9) SETTINGS max_block_size = 1", func([]vector.Vector) error { return enough })
		if !errors.Is(err, enough) {
			t.Fatalf("got error %v, want the visitor's", err)
		}
		var got []uint64
		err = db.Read(t.Context(), fmt.Sprintf("SELECT toUInt64(%d)", 100+i), func(block []vector.Vector) error {
			got = append(got, block[0].U64...)
			return nil
		})
		if err != nil || len(got) != 1 || got[0] != 100+i {
			t.Fatalf("got %v, error %v; want %d", got, err, 100+i)
		}
	}
}

func TestRowsTravelWithAQuery(t *testing.T) {
	sent := proto.Input{{Name: "n", Data: proto.ColUInt32{3, 4}}}
	var sum uint64
	err := buildtest.Open(t).ReadWith(t.Context(), "SELECT sum(n) FROM "+clickhouse.Sent, sent, func(block []vector.Vector) error {
		sum = block[0].Uint(0)
		return nil
	})
	if err != nil || sum != 7 {
		t.Errorf("got %d, error %v; want 7", sum, err)
	}
}
