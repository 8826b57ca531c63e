package rule

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/assort-dev/assort/rule/internal/lex"
)

func (p *parser) list() []Literal {
	open := p.Token
	p.expect("(", "a list in brackets, such as ('red', 'blue')")
	if p.Token.Is(")") {
		p.Fail(Extent{Start: open.Start, End: p.Token.End}, "the list is empty; give it at least one value")
	}
	var values []Literal
	for more := true; more; more = p.Accept(",") {
		if p.values++; p.values > MaxValues {
			p.Fail(p.Token.Extent, "the rule's lists have more than the limit of 200,000 values")
		}
		values = append(values, p.literal())
	}
	p.Close(open, `","`)
	return values
}

func (p *parser) text(what string) Literal {
	if p.Token.Kind != lex.Text {
		p.Expected(what)
	}
	token := p.Take()
	return Literal{Extent: token.Extent, Kind: TextLiteral, Text: token.Value}
}

func (p *parser) searchText() []Literal {
	text := p.text("the text to look for, in single quotes")
	if text.Text == "" {
		p.Fail(text.Extent, `the text to look for is empty; "is not missing" selects every product that has a value`)
	} else if utf8.RuneCountInString(text.Text) > MaxSearchLength {
		p.Fail(text.Extent, "the text to look for is longer than the limit of 1,000 characters")
	}
	return []Literal{text}
}

func (p *parser) days() Literal {
	days, err := strconv.Atoi(p.Token.Value)
	if p.Token.Kind != lex.Number || err != nil || days > MaxDays {
		p.Expected(`a whole number of days up to 3,660,000, as in "30 days"`)
	}
	token := p.Take()
	return Literal{Extent: token.Extent, Kind: NumberLiteral, Text: token.Value, Days: days}
}

func (p *parser) literal() Literal {
	first := p.Token
	switch {
	case first.Kind == lex.Text:
		return p.text("")
	case first.Kind == lex.Number || first.Is("-") || first.Is("+"):
		return p.number()
	case p.Accept("true") || p.Accept("false"):
		return Literal{Extent: first.Extent, Kind: BoolLiteral, Text: strings.ToLower(first.Value)}
	case p.Accept("today"):
		return p.today(first.Start)
	case first.Is("null") || first.Is("missing"):
		p.Fail(first.Extent, `%s is not a value; write "is missing" or "is not missing" after the tag`, first.Value)
	case first.Kind == lex.Name || first.Kind == lex.Word && !reserved(first):
		p.Fail(first.Extent, "%s is not a value; put text in single quotes: %s (a tag cannot be compared with another tag)",
			lex.Cite(first.Value), lex.Quote(lex.Shorten(first.Value), "'"))
	default:
		p.Expected("a value such as 10, 'Acme', true or today")
	}
	return Literal{}
}

func (p *parser) number() Literal {
	start, sign := p.Token.Start, ""
	if p.Accept("-") {
		sign = "-"
	} else {
		p.Accept("+")
	}
	if p.Token.Kind != lex.Number {
		p.Expected("a number")
	}
	text := sign + p.Take().Value
	if (p.Token.Is("-") || p.Token.Is("/")) && p.Token.Start == p.LastEnd {
		p.Fail(Extent{Start: start, End: p.Token.End}, "dates and text go in single quotes, as in '2026-03-01'; rules have no arithmetic")
	}
	return Literal{Extent: p.since(start), Kind: NumberLiteral, Text: text}
}

func (p *parser) today(start int) Literal {
	days := 0
	if back := p.Accept("-"); back || p.Accept("+") {
		if days = p.days().Days; back {
			days = -days
		}
		if !p.Accept("days") {
			p.Accept("day")
		}
	}
	return Literal{Extent: p.since(start), Kind: TodayLiteral, Days: days}
}
