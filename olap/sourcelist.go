package olap

import (
	"context"
	"errors"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/internal/generation"
	"github.com/assort-dev/assort/tags"
)

// SourceList is what can be queried besides products.
type SourceList struct {
	Sources []SourceInfo `json:"sources" doc:"The sources being served, in the config's order, and then the streams."`
}

// SourceInfo describes a source or a stream.
type SourceInfo struct {
	Name    string         `json:"name" doc:"As a query's source takes it."`
	Kind    string         `json:"kind" enum:"events,table,stream" doc:"events for a source with features, table for one of one row per product."`
	Key     string         `json:"key,omitempty" doc:"The column that holds the product's key."`
	Time    string         `json:"time,omitempty" doc:"The column that dates the rows. Without one there are no time grains, from or to."`
	Rows    uint64         `json:"rows" doc:"The rows that are stored; 0 for a stream, whose rows a query can count."`
	Days    int            `json:"days,omitempty" doc:"For events with a time: the number of days that have rows."`
	First   string         `json:"first,omitempty" format:"date" doc:"The first of those days."`
	Last    string         `json:"last,omitempty" format:"date" doc:"The last of those days."`
	Columns []SourceColumn `json:"columns" doc:"Its own, and then its lookups'."`
}

// SourceColumn describes a column of a source or a stream.
type SourceColumn struct {
	Name        string    `json:"name" doc:"As rules, dimensions and measures take it."`
	Type        tags.Type `json:"type" enum:"bool,int,decimal,float,string,date,time,list" doc:"As for a tag."`
	Lookup      string    `json:"lookup,omitempty" doc:"The lookup that gives it, if one does."`
	Visitor     bool      `json:"visitor,omitempty" doc:"Whether its values are numbered, so that rollups can count them exactly."`
	Label       string    `json:"label,omitempty" doc:"From the config."`
	Description string    `json:"description,omitempty" doc:"From the config."`
	Unit        string    `json:"unit,omitempty" doc:"From the config."`
}

// Sources lists the sources and streams. Before a first build there are only streams.
func (s *Service) Sources(ctx context.Context) (*SourceList, error) {
	list := &SourceList{Sources: []SourceInfo{}}
	gen, err := s.deps.Generations.Current(ctx)
	if err != nil && !errors.Is(err, fault.ErrConflict) {
		return nil, err
	} else if err == nil {
		for _, source := range gen.Sources {
			list.add(source, map[bool]string{true: "events", false: "table"}[source.Stored])
		}
	}
	if s.provider == nil {
		return list, nil
	}
	for _, name := range s.provider.Names() {
		stream, err := s.provider.Events(ctx, name)
		if err != nil {
			return nil, err
		}
		list.add(stream, "stream")
	}
	return list, nil
}

func (l *SourceList) add(source *generation.Events, kind string) {
	info := SourceInfo{Name: source.Name, Kind: kind, Key: source.Key, Time: source.Time, Rows: source.Rows, Columns: []SourceColumn{}}
	if days := source.Days; len(days) > 0 && source.Time != "" {
		info.Days, info.First, info.Last = len(days), days[0].Day.String(), days[len(days)-1].Day.String()
	}
	for _, tag := range source.Columns.Tags {
		column := SourceColumn{Name: tag.Name, Type: tag.Type, Visitor: source.Visitors[tag.Name] != "", Label: tag.Label, Description: tag.Description, Unit: tag.Unit}
		if lookup := source.LookupOf(tag); lookup != nil {
			column.Lookup = lookup.Name
		}
		info.Columns = append(info.Columns, column)
	}
	l.Sources = append(l.Sources, info)
}
