package main

import (
	"strings"
	"testing"
)

func TestTableJudgesOnlyWhatItCanCompare(t *testing.T) {
	ours := []figure{{"fast", 1, 0.5}, {"slow", 123.4, 0.5}, {"unseen", 0, 0.02}, {"free", 0.01234, 0}, {"alone", 1, 1}}
	reference := []figure{{name: "fast", value: 2}, {name: "slow", value: 200}, {name: "unseen"}, {name: "free", value: 1}}
	var got strings.Builder
	if err := printTable(&got, ours, reference); err != nil {
		t.Fatal(err)
	}
	const want = `| Figure | Ours | Reference | Ratio | Target | Result |
| --- | --- | --- | --- | --- | --- |
| fast | 1 | 2 | 0.5 | 0.5 | met |
| slow | 123 | 200 | 0.62 | 0.5 | **missed** |
| unseen | 0 | 0 |  | 0.02 | not compared |
| free | 0.012 | 1 | 0.012 |  |  |
| alone | 1 |  |  |  |  |
`
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
}
