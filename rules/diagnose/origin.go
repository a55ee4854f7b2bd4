package diagnose

import (
	"slices"

	"whyred/rules"
	"whyred/rules/lazy"
	"whyred/rules/match"
)

// Origin returns the first places in the project that a failure's lines name: where it was raised.
func (d Diagnosis) Origin(h *match.Hit) []rules.Place {
	return d.step.origin(h)
}

// withBrokenPackages gives the kind dependency to the errors of an installed package that does not compile by itself.
func (s *step) withBrokenPackages(hits []*match.Hit) []*match.Hit {
	hits = slices.Clone(hits)
	for i, h := range hits {
		if (h.Kind == rules.Compile || h.Kind == rules.Type) && match.InPackage(h.File) && len(s.origin(h)) == 0 {
			broken := *h
			broken.Kind, hits[i] = rules.Dependency, &broken
		}
	}
	return hits
}

func (s *step) origin(h *match.Hit) []rules.Place {
	const most = 2
	if isDiagnostic(h) && !match.IsDependency(h.File) {
		return nil
	}
	var places []rules.Place
	for _, i := range s.linesOf(h) {
		if place, ok := ownPlace(s.Text(i)); ok && !slices.Contains(places, place) {
			if places = append(places, place); len(places) == most {
				break
			}
		}
	}
	return places
}

var (
	// frameworkFrame knows the frames of the JVM's and .NET's libraries, which have no path to tell by.
	frameworkFrame = lazy.New(`\bat (?:app//|[\w.]+@?[\d.]*/)?(?:javax?|jdk|sun|kotlinx?|scala|junit|System|Xunit|NUnit` +
		`|org\.(?:junit|opentest4j|assertj|hamcrest|mockito|testng|gradle))\.`)
)

func ownPlace(text []byte) (rules.Place, bool) {
	const longest = 1000
	place, ok := rules.FindPlace(text[:min(len(text), longest)])
	if !ok || frameworkFrame.Match(text) {
		return rules.Place{}, false
	}
	file, _ := match.RelativePath(place.File)
	outside := file[0] == '/' || match.IsDependency(file)
	return rules.Place{File: file, Line: place.Line, Column: place.Column}, !outside
}
