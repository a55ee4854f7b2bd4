package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice most like what was typed, and whether that is near enough to be a misspelling of it.
func Nearest(typed string, choices []string) (string, bool) {
	typed = strings.ToLower(typed)
	distance := func(choice string) int { return levenshtein.ComputeDistance(typed, choice) }
	nearest := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	return nearest, distance(nearest) <= max(2, len(nearest)/3) && distance(nearest) < len(typed)
}

// suggest names the choice that was probably meant, or else all of them.
func suggest(typed string, choices []string) string {
	if nearest, ok := Nearest(typed, choices); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the choices are " + strings.Join(choices, ", ")
}

// OneOf returns the choice that was typed, in any letter case.
func OneOf[T ~string](typed string, choices []T) (T, error) {
	var names []string
	for _, choice := range choices {
		if strings.EqualFold(strings.TrimSpace(typed), string(choice)) {
			return choice, nil
		}
		names = append(names, string(choice))
	}
	return "", fmt.Errorf("%q is not known; %s", typed, suggest(typed, names))
}
