package config

import (
	"cmp"
	"errors"
	"os"
	"strings"
)

// LoadForAction reads the configuration of a workflow's step: the text in
// WHYRED_CONFIG_TEXT, or a named file. Commenting is on unless it says otherwise,
// and the user's own file, which a self-hosted runner may have, is not read.
func LoadForAction(path string) (*Config, error) {
	c := Default()
	c.Comment.Post = true
	var err error
	path, text := cmp.Or(path, os.Getenv("WHYRED_CONFIG")), os.Getenv("WHYRED_CONFIG_TEXT")
	switch words := strings.Fields(text); {
	case path != "" && len(words) > 0:
		err = errors.New("both the config input and a configuration file are given; keep one")
	case path != "":
		err = c.read(path)
	case len(words) == 1 && !strings.ContainsAny(text, "=#["):
		err = errors.New("the config input takes TOML, not a file's name; name a file in the step's env, as WHYRED_CONFIG")
	case len(words) > 0:
		c.Path = "the config input" // a name with no folder, so paths start at the workspace
		err = c.decode([]byte(text))
	}
	if err != nil {
		return nil, err
	}
	return c.normalized()
}
