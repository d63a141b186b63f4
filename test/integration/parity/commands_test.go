package parity

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/klusterlet/test/harness"
)

var (
	flagPattern = regexp.MustCompile(`(?m)^(?:  -\w,|     ) (--[\w-]+)`)
	gatePattern = regexp.MustCompile(`(\w+)=true\|false \((?:\w+ - )?(default=\w+)\)`)
	// The operator rejects an undefined flag, and an agent logs it.
	undefinedFlagPattern = regexp.MustCompile(`unknown flag|Ignoring unsupported options`)
)

// command is a subcommand of the binary that the image has at /program.
type command struct{ program, subcommand string }

// findCommandGaps compares the flags and feature gates of the operator and the three agents.
func findCommandGaps(ctx context.Context) (gaps []string) {
	GinkgoHelper()
	product, err := harness.ProductBinary()
	Expect(err).NotTo(HaveOccurred())
	for _, c := range []command{
		{"registration-operator", "klusterlet"}, {"registration-operator", "agent"}, {"registration", "agent"}, {"work", "agent"},
	} {
		referenceHelp, productHelp := c.readHelp(ctx, filepath.Join(harness.ReferenceBinDir(), c.program)), c.readHelp(ctx, product)
		Expect(c.definesFlag(ctx, product, "--parity-undefined-flag")).To(BeFalse(), "%s: an undefined flag is not detected", c)

		productFlags := findMatches(flagPattern, productHelp)
		for _, flag := range findMatches(flagPattern, referenceHelp) {
			if !slices.Contains(productFlags, flag) && !c.definesFlag(ctx, product, flag) {
				gaps = append(gaps, fmt.Sprintf("%s: flag %s", c, flag))
			}
		}
		referenceGates, productGates := findMatches(gatePattern, referenceHelp), findMatches(gatePattern, productHelp)
		if c.subcommand == "agent" {
			Expect(referenceGates).NotTo(BeEmpty(), "%s: no feature gate found in the help text", c)
		}
		for _, gate := range referenceGates {
			if !slices.Contains(productGates, gate) {
				gaps = append(gaps, fmt.Sprintf("%s: feature gate %s", c, gate))
			}
		}
	}
	return gaps
}

func (c command) String() string { return c.program + " " + c.subcommand }

// runWithHelp runs binary with --help, so that it only parses args. The product selects its role by argv[0].
func (c command) runWithHelp(ctx context.Context, binary string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, binary, append([]string{c.subcommand, "--help"}, args...)...)
	cmd.Args[0] = "/" + c.program
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (c command) readHelp(ctx context.Context, binary string) string {
	GinkgoHelper()
	help, err := c.runWithHelp(ctx, binary)
	Expect(err).NotTo(HaveOccurred(), help)
	Expect(findMatches(flagPattern, help)).To(ContainElement("--kubeconfig"), "%s: cannot parse the help text of %s", c, binary)
	return help
}

// definesFlag also finds the hidden and deprecated flags, which the help text omits. An invalid value
// is an error only for a defined flag, so the exit code is irrelevant.
func (c command) definesFlag(ctx context.Context, binary, flag string) bool {
	output, _ := c.runWithHelp(ctx, binary, flag+"=0")
	return !undefinedFlagPattern.MatchString(output)
}

// findMatches returns the groups of each match, joined by spaces.
func findMatches(pattern *regexp.Regexp, text string) (matches []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		matches = append(matches, strings.Join(match[1:], " "))
	}
	return matches
}
