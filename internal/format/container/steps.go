package container

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// StepName returns the name of a step's file in the folder of a series.
func StepName(step int) string { return fmt.Sprintf("step-%010d.ckpt", step) }

// Steps returns the steps that some of the names stand for, in rising order.
func Steps(names []string) []int {
	steps := []int{}
	for _, name := range names {
		step, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, "step-"), ".ckpt"))
		if err == nil && step >= 0 && name == StepName(step) {
			steps = append(steps, step)
		}
	}
	slices.Sort(steps)
	return steps
}

// RewoundEnding follows the name of a step that was taken out of its series.
const RewoundEnding = ".rewound"

// RewoundSteps is [Steps] for the steps that were taken out.
func RewoundSteps(names []string) []int {
	var former []string
	for _, name := range names {
		if name, rewound := strings.CutSuffix(name, RewoundEnding); rewound {
			former = append(former, name)
		}
	}
	return Steps(former)
}
