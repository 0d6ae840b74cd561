package gnbr

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gnbr-go/lab/gnbr/internal/likelihood"
	"github.com/gnbr-go/lab/gnbr/internal/relation"
	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// Schema is how a model maps the user's columns to its scaled inputs and outputs.
//
// A row that has no target, or whose weight is zero, is left out of training. A missing
// input is replaced by its column's mean; a column that had gaps in training also gets
// an input that marks them. A categorical column becomes one input for each level, all of
// which are zero for a level that is missing or that training never saw.
type Schema struct {
	Inputs, Targets []Variable
	// Rows were trained on, and Dropped were left out.
	Rows, Dropped int
	// MeanWeight is the mean weight of the training rows. The noise level is that of such a row.
	MeanWeight float64
	// Relations are the linear equations among the inputs that every training row satisfies.
	Relations []Relation
}

// Relation is a linear equation in the inputs, such as that the parts of a mixture add up to one.
type Relation = relation.Relation

// Variable describes one column as training saw it.
type Variable struct {
	Name, Unit string
	Levels     []string // for a categorical column
	// Part marks the input, if any, that groups the rows or puts them in time order.
	Part Part
	// Support says, for a target of [Fit], its Kind and the Ceiling of a proportion.
	likelihood.Support
	// The network sees (value − Centre)/Scale. A constant target has Scale 0.
	Centre, Scale float64
	// Bend, if positive, compresses an input's long tail: asinh((value − Knee)/Bend) then
	// takes the value's place in that formula.
	Knee, Bend         float64
	Min, Max, Mean, SD float64
	// Typical holds one value for each of equal parts of an input's rows. They stand for a missing one.
	Typical []float64
	Codes   []float64 // the numbers that mean that a value is missing
	Missing int       // the training rows that had no value
	Ignored bool      // an input that never varied
}

// Part is a part that an input plays beyond predicting.
type Part string

// The parts.
const (
	GroupPart Part = "group" // rows that share its level belong together
	ClockPart Part = "clock" // it counts time
)

// width returns the number of scaled inputs that the input v becomes.
func (v *Variable) width() int {
	switch {
	case v.Ignored:
		return 0
	case v.Levels != nil:
		return len(v.Levels)
	case v.Missing > 0:
		return 2
	}
	return 1
}

func (s *Schema) width() int {
	n := 0
	for j := range s.Inputs {
		n += s.Inputs[j].width()
	}
	return n
}

// outputs returns the number of the committee's outputs that the target v takes: one for a number
// or for two classes, and otherwise one for each class.
func (v *Variable) outputs() int {
	if len(v.Levels) > 2 {
		return len(v.Levels)
	}
	return 1
}

// output returns the first of the committee's outputs that belongs to a target.
func (s *Schema) output(target int) int {
	n := 0
	for o := range target {
		n += s.Targets[o].outputs()
	}
	return n
}

func (s *Schema) outputs() int { return s.output(len(s.Targets)) }

// classes returns the number of a target's classes, or 0 if it is an amount.
func (v *Variable) classes() int {
	if v.Kind == Binary {
		return 2
	}
	return len(v.Levels)
}

// r2 returns a target's R² for the given error, or 0 if the target never varied.
func (v *Variable) r2(rmse float64) float64 {
	if v.SD > 0 {
		return 1 - vec.Square(rmse/v.SD)
	}
	return 0
}

// spread returns the variance of a scaled target.
func (v *Variable) spread() float64 {
	if v.SD > 0 {
		return vec.Square(v.SD / v.Scale)
	}
	return 0
}

// newSchema describes the rows that have every target, all of which must be numbers.
func newSchema(d Data, scaling Scaling) (Schema, error) {
	if err := d.checkTrainable(); err != nil {
		return Schema{}, err
	}
	for _, c := range d.Targets {
		if c.Levels != nil {
			return Schema{}, d.errorf("the target %q holds categories, which only Fit can predict", c.Name)
		}
	}
	return describeRows(d, d.Usable(), scaling)
}

func (d Data) checkTrainable() error {
	if len(d.Inputs) == 0 || len(d.Targets) == 0 {
		return cmp.Or(d.Check(), d.errorf("training needs at least one input and one target, and there are %d and %d",
			len(d.Inputs), len(d.Targets)))
	}
	return d.Check()
}

// describeRows returns the schema of the listed rows of d, without its Relations.
func describeRows(d Data, rows []int, scaling Scaling) (Schema, error) {
	s := Schema{Rows: len(rows), Dropped: d.Len() - len(rows), MeanWeight: 1}
	if s.Rows < 2 {
		return s, d.errorf("training needs at least 2 rows that have a target value, and there are %d", s.Rows)
	}
	d = d.keeping(rows)
	if len(d.Weights) > 0 {
		s.MeanWeight = describe(Column{Values: d.Weights}, ScaleNone).Mean
	}
	for _, c := range d.Inputs {
		s.Inputs = append(s.Inputs, describe(c, scaling))
	}
	for _, c := range d.Targets {
		v := describe(c, scaling)
		if v.Ignored {
			v.Ignored, v.Centre, v.Scale = false, v.Min, 0
		}
		s.Targets = append(s.Targets, v)
	}
	if s.width() == 0 {
		return s, d.errorf("no input varies, so there is nothing to fit")
	}
	return s, nil
}

// findRelations sets s.Relations, from the rows that s describes.
func (s *Schema) findRelations(d Data) {
	var numbers []relation.Column
	for j, v := range s.Inputs {
		if v.SD > 0 && v.Missing == 0 {
			numbers = append(numbers, relation.Column{Input: j, Values: d.Inputs[j].Values, Mean: v.Mean, SD: v.SD})
		}
	}
	s.Relations = relation.Find(numbers, len(s.Inputs))
}

func describe(c Column, scaling Scaling) Variable {
	v := Variable{Name: c.Name, Unit: c.Unit, Scale: 1}
	present := c.Values
	if slices.ContainsFunc(present, vec.Missing) {
		present = vec.Present(present)
	}
	v.Missing = len(c.Values) - len(present)
	if len(present) > 0 {
		v.Min, v.Max = floats.Min(present), floats.Max(present)
	}
	v.Ignored, v.Mean = v.Min == v.Max, v.Min
	if c.Levels != nil {
		v.Levels = levelsIn(present, c.Levels)
		v.Min, v.Max, v.Mean = 0, float64(max(len(v.Levels)-1, 0)), 0
	}
	if v.Ignored || c.Levels != nil {
		return v
	}
	// The moments are taken in [−1, 1], where they cannot overflow.
	middle, half := v.Min/2+v.Max/2, v.Max/2-v.Min/2
	var sum, squares float64
	for _, x := range present {
		x = (x - middle) / half
		sum += x
		squares += x * x
	}
	mean := sum / float64(len(present))
	v.Mean, v.SD = middle+half*mean, half*math.Sqrt(squares/float64(len(present))-mean*mean)
	switch scaling {
	case ScaleAuto, ScaleRange:
		v.Centre, v.Scale = middle, half
	case ScaleStandard:
		v.Centre, v.Scale = v.Mean, v.SD
	}
	return v
}

// levelsIn returns those of the levels that occur among values. The result is never nil.
func levelsIn(values []float64, levels []string) []string {
	seen := make([]bool, len(levels))
	for _, x := range values {
		seen[int(x)] = true
	}
	return append([]string{}, vec.Pick(levels, vec.Where(len(seen), func(i int) bool { return seen[i] }))...)
}

// inputGroups numbers the α of each scaled input: one for each named group, in order, and then one
// for each other column.
func (s *Schema) inputGroups(named [][]string) ([]int, error) {
	groupOf := map[string]int{}
	for g, names := range named {
		for _, name := range names {
			if s.input(name) < 0 {
				return nil, optionErrorf("Groups", "names %q, which is not an input", name)
			}
			if _, twice := groupOf[name]; twice {
				return nil, optionErrorf("Groups", "names %q twice", name)
			}
			groupOf[name] = g
		}
	}
	var groups []int
	next := len(named)
	for _, v := range s.Inputs {
		g, ok := groupOf[v.Name]
		if !ok && !v.Ignored {
			g = next
			next++
		}
		groups = append(groups, slices.Repeat([]int{g}, v.width())...)
	}
	return groups, nil
}

// input returns the index of the named input, or −1.
func (s *Schema) input(name string) int {
	return slices.IndexFunc(s.Inputs, func(v Variable) bool { return v.Name == name })
}

// named lists the inputs that keep accepts.
func (s *Schema) named(keep func(Variable) bool) []string {
	var names []string
	for _, v := range s.Inputs {
		if keep(v) {
			names = append(names, v.Name)
		}
	}
	return names
}
