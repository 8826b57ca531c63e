package config

import (
	"bytes"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A reference is parsed with these noncharacters in place of its `${` and `}`,
// since YAML would take the braces of `{password: ${NAME}}` for its own.
const referenceStart, referenceEnd = "\uFDD0", "\uFDD1"

var (
	writtenReference = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)
	parsedReference  = regexp.MustCompile(`\$?` + referenceStart + `\w+` + referenceEnd)
	asWritten        = strings.NewReplacer(referenceStart, "${", referenceEnd, "}")
	syntaxLine       = regexp.MustCompile(`^line (\d+): `)
)

// document is one file on its way into a Config.
type document struct {
	faults  Faults
	nodes   map[string]*yaml.Node // the value of each setting, by path
	lines   map[string]int        // the line of each setting's key, by path
	written map[*yaml.Node]string // scalars that read the environment, as they were before
	unset   map[*yaml.Node]bool   // those among them whose variable is not there
	broken  []string              // paths that could not be read, of which no more need be said
	visited int
}

// parse returns the file's top node with the environment filled in, or nil if
// it is not YAML.
func (d *document) parse(text []byte) *yaml.Node {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // neither can fail
	text = writtenReference.ReplaceAll(text, []byte(referenceStart+"${1}"+referenceEnd))
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var first, second yaml.Node
	err := decoder.Decode(&first)
	if errors.Is(err, io.EOF) {
		d.faults.add(0, "the file is empty; `assort init FILE...` writes one from your data")
		return nil
	}
	if err == nil {
		err = decoder.Decode(&second)
	}
	switch {
	case err == nil && second.Content[0].ShortTag() != nullTag:
		d.faults.add(second.Line, "a second YAML document starts here; remove the `---`")
		return nil
	case err != nil && !errors.Is(err, io.EOF):
		line, problem := ExplainSyntax(text, err)
		d.faults.add(line, "%s", problem)
		return nil
	}
	d.expand(&first)
	return first.Content[0]
}

// expand replaces ${NAME} inside scalars, where no value can upset the syntax.
// $${NAME} stands for the text ${NAME}.
func (d *document) expand(node *yaml.Node) {
	for _, child := range node.Content {
		d.expand(child)
	}
	if node.Kind != yaml.ScalarNode || !strings.Contains(node.Value, referenceStart) {
		return
	}
	d.written[node] = asWritten.Replace(node.Value)
	node.Value = parsedReference.ReplaceAllStringFunc(node.Value, func(reference string) string {
		if literal, escaped := strings.CutPrefix(reference, "$"); escaped {
			return asWritten.Replace(literal)
		}
		name := strings.Trim(reference, referenceStart+referenceEnd)
		value, set := os.LookupEnv(name)
		if !set {
			d.unset[node] = true
			d.faults.add(node.Line, "the environment variable %s is not set", name)
		}
		return value
	})
}

// report records a fault in the setting at path, on the line of the nearest
// part of the path that the file has.
func (d *document) report(path, problem string) {
	if slices.ContainsFunc(d.broken, func(broken string) bool { return within(path, broken) }) {
		return
	}
	line := 0
	for at := path; at != "" && line == 0; at = at[:max(0, strings.LastIndexByte(at, '.'))] {
		line = d.lines[at]
	}
	for at, node := range d.nodes {
		if written, read := d.written[node]; read && node.Value != "" && within(at, path) {
			quoted := strconv.Quote(node.Value)
			problem = strings.NewReplacer(quoted[1:len(quoted)-1], written, node.Value, written).Replace(problem)
		}
	}
	if path != "" {
		problem = path + ": " + problem
	}
	d.faults.add(line, "%s", problem)
}

// refuse reports a setting that could not be read at all.
func (d *document) refuse(path, problem string) {
	d.report(path, problem)
	d.broken = append(d.broken, path)
}

func within(path, outer string) bool {
	return outer == "" || path == outer || strings.HasPrefix(path, outer+".")
}

func join(path, name string) string {
	if path == "" || name == "" {
		return path + name
	}
	return path + "." + name
}
