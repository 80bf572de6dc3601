package trialranking

import (
	"strings"

	"github.com/wardbench/wardbench/verifiers/internal/lenient"
)

// readRanking returns the pool's ids in the order of their first mention, and
// the lines that have none.
//
// A line gives all its ids, or only the first if another word follows that, so that a
// path, a score or a remark about another trial neither adds nor hides one.
func readRanking(text string, pool []string) (ranking, strays []string) {
	byUpper := make(map[string]string, len(pool))
	for _, id := range pool {
		byUpper[strings.ToUpper(id)] = id
	}
	ranked := map[string]bool{}
	for _, line := range lenient.Lines(text) {
		ids := idsOnLine(line, byUpper)
		if len(ids) == 0 {
			strays = append(strays, line)
		}
		for _, id := range ids {
			if !ranked[id] {
				ranked[id] = true
				ranking = append(ranking, id)
			}
		}
	}
	return ranking, strays
}

func idsOnLine(line string, byUpper map[string]string) []string {
	var ids []string
	remark := false
	for word := range strings.FieldsFuncSeq(strings.ToUpper(line), isNotInID) {
		if id, ok := byUpper[word]; ok {
			ids = append(ids, id)
		} else if len(ids) > 0 && !sameShape(word, strings.ToUpper(ids[0])) {
			remark = true
		}
	}
	if remark {
		return ids[:1]
	}
	return ids
}

// sameShape tells a mistyped id, which is only dropped, from a remark.
func sameShape(word, id string) bool {
	const digits = "0123456789"
	return strings.TrimRight(word, digits) == strings.TrimRight(id, digits) && strings.ContainsAny(word, digits)
}

func isNotInID(r rune) bool {
	return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}
