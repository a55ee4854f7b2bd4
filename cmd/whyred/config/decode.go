package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"whyred/rules/tomlhint"
)

// decode is strict. Its errors give the place but never quote the line, which
// may hold a token that was pasted there by mistake.
func (c *Config) decode(text []byte) error {
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(c)
	at := func(e *toml.DecodeError, problem string) error {
		line, column := e.Position()
		return fmt.Errorf("%s:%d:%d: %s", c.Path, line, column, problem)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var problems []error
		for _, e := range unknown.Errors {
			problems = append(problems, at(&e, unknownKey(e.Key())))
		}
		return errors.Join(problems...)
	}
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := e.Position()
		return at(e, badValue(e, strings.Split(string(text), "\n")[line-1]))
	}
	if err != nil {
		return fmt.Errorf("%s: %s%w", c.Path, keyOfNumber(text, err), err)
	}
	return nil
}

// keyOfNumber finds the key of the value that err starts with. The decoder
// gives no place for a number that one of this package's types refused.
func keyOfNumber(text []byte, err error) string {
	var file map[string]any
	_ = toml.Unmarshal(text, &file) // it was well formed up to that value
	for _, s := range settings("", reflect.TypeFor[Config]()) {
		table, _ := file[s.table].(map[string]any)
		number, ok := table[s.key].(int64)
		if ok && s.kind == reflect.Struct && strings.HasPrefix(err.Error(), fmt.Sprintf(`"%d"`, number)) {
			return s.table + "." + s.key + ": "
		}
	}
	return ""
}

// A setting is a key that the file may hold. The top level's table is "".
type setting struct {
	table, key string
	kind       reflect.Kind
}

func settings(table string, t reflect.Type) []setting {
	var all []setting
	for field := range t.Fields() {
		key := field.Tag.Get("toml")
		if key == "-" {
			continue
		}
		all = append(all, setting{table, key, field.Type.Kind()})
		if table == "" && field.Type.Kind() == reflect.Struct {
			all = append(all, settings(key, field.Type)...)
		}
	}
	return all
}

func split(key toml.Key) (table, name string) {
	if len(key) == 0 {
		return "", ""
	}
	return strings.ToLower(strings.Join(key[:len(key)-1], ".")), key[len(key)-1]
}

func unknownKey(key toml.Key) string {
	table, name := split(key)
	problem := fmt.Sprintf("unknown key %q", name)
	if table != "" {
		problem += fmt.Sprintf(" in [%s]", table)
	}
	if slices.Contains([]string{"token", "github_token", "key", "api_key", "openai_api_key"}, strings.ToLower(name)) {
		return problem + "; credentials come from the environment: GITHUB_TOKEN and OPENAI_API_KEY"
	}
	var siblings, otherTables []string
	for _, s := range settings("", reflect.TypeFor[Config]()) {
		switch {
		case s.table == table:
			siblings = append(siblings, s.key)
		case s.key == name && s.table == "":
			otherTables = append(otherTables, "above the first [table]")
		case s.key == name:
			otherTables = append(otherTables, "under ["+s.table+"]")
		}
	}
	if len(otherTables) > 0 {
		return problem + "; it belongs " + strings.Join(otherTables, " or ")
	}
	if len(siblings) == 0 {
		return problem + "; there is no such table"
	}
	return problem + "; " + suggest(name, siblings)
}

// badValue rewords the decoder's message for someone who knows neither Go nor
// the finer points of TOML.
func badValue(e *toml.DecodeError, line string) string {
	message := strings.TrimPrefix(e.Error(), "toml: ")
	table, name := split(e.Key())
	switch {
	case strings.HasPrefix(message, "cannot decode TOML"), strings.HasPrefix(message, "cannot store"):
		message = "write " + shapeOf(table, strings.ToLower(name))
	case strings.HasPrefix(message, "slog:"):
		message = "the choices are debug, info, warn, error"
	case strings.HasPrefix(message, `"`): // from one of this package's types
	case strings.Contains(line, "\x00"):
		message = "this is not UTF-8 text; save the file as UTF-8"
	case tomlhint.For(line) != "":
		message += tomlhint.For(line)
	case name == "":
		message += `; a setting looks like key = "text", key = ["a", "b"] or key = true`
	}
	if name != "" {
		return strings.Join(e.Key(), ".") + ": " + message
	}
	return message
}

func shapeOf(table, key string) string {
	for _, s := range settings("", reflect.TypeFor[Config]()) {
		switch {
		case s.table != table || s.key != key:
		case s.kind == reflect.Slice:
			return `a list of quoted texts, as in ` + key + ` = ["…"]`
		case s.kind == reflect.Bool:
			return "true or false, without quotes"
		case s.kind == reflect.Int || s.kind == reflect.Int64:
			return "a whole number, without quotes"
		case table == "" && s.kind != reflect.String:
			return "it as a table: [" + key + "] on a line of its own, with its keys below"
		}
	}
	return "one value, in quotes"
}
