package gnbr

import (
	"cmp"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gnbr-go/lab/gnbr/internal/cells"
	"github.com/gnbr-go/lab/gnbr/internal/examine"
	"github.com/gnbr-go/lab/gnbr/internal/likelihood"
	"github.com/gnbr-go/lab/gnbr/internal/text"
	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// prepared is a table as Fit learns from it: with bad cells missing, and with classes and groups as categories.
type prepared struct {
	Data
	found examine.Table
}

func prepare(d Data, opts Options) (*prepared, error) {
	isGroup := func(c Column) bool { return c.Name == opts.GroupBy }
	if opts.GroupBy != "" && !slices.ContainsFunc(d.Inputs, isGroup) {
		return nil, optionErrorf("GroupBy", "names %q, which is not an input", opts.GroupBy)
	}
	examined := func(c Column) examine.Column { return examine.Column(c) }
	t := &prepared{Data: d}
	t.found = examine.Table{Inputs: vec.Map(d.Inputs, examined), Targets: vec.Map(d.Targets, examined), Clock: d.Clock()}
	if len(d.Times) > 0 {
		t.found.TimeOrder = d.inTimeOrder(vec.Range(d.Len()))
	}
	t.found.Examine(examine.Options{Missing: opts.Missing, GroupBy: opts.GroupBy, Classes: opts.Kind == Class})
	own := func(c examine.Column) Column { return Column(c) }
	t.Inputs, t.Targets = vec.Map(t.found.Inputs, own), vec.Map(t.found.Targets, own)
	return t, nil
}

// blankTargets makes the listed rows of each target missing, as gross errors.
func (t *prepared) blankTargets(rows [][]int) {
	for o := range rows {
		t.Targets[o] = Column(t.found.Blank(examine.Column(t.Targets[o]), rows[o], false))
	}
}

func (t *prepared) badCells() []BadCells {
	return vec.Map(t.found.Bad, func(b examine.BadCells) BadCells {
		b.Rows = vec.Map(b.Rows, t.line)
		return BadCells(b)
	})
}

func (t *prepared) part(input string) Part {
	switch dependence := t.found.Dependence; {
	case !dependence.Marked || input != t.found.Marker:
		return ""
	case dependence.Groups != nil:
		return GroupPart
	}
	return ClockPart
}

func (t *prepared) rowsWithAnyTarget() []int {
	has := make([]bool, t.Len())
	for _, c := range t.Targets {
		for _, i := range t.rowsWith(c) {
			has[i] = true
		}
	}
	return vec.Where(len(has), func(i int) bool { return has[i] })
}

// schemas returns the ways of scaling some rows that are worth trying: as the options say, and
// perhaps with the inputs' long tails compressed.
func (t *prepared) schemas(rows []int, opts Options) ([]Schema, error) {
	s, err := describeRows(t.Data, rows, cmp.Or(opts.Scale, ScaleStandard))
	if err != nil {
		return nil, err
	}
	d := t.keeping(rows)
	s.findRelations(d)
	for o := range s.Targets {
		if err := s.Targets[o].setKind(d, d.Targets[o], opts.Kind); err != nil {
			return nil, err
		}
		s.Targets[o].setCodes(t.found.Codes, opts.Missing)
	}
	const shapeRows = 2000 // show a column's shape well enough
	sample := d.Sample(shapeRows)
	for j := range s.Inputs {
		v := &s.Inputs[j]
		v.Part = t.part(v.Name)
		v.setCodes(t.found.Codes, opts.Missing)
		v.setTypical(sample.Inputs[j].Values)
	}
	bent, changed := s, false
	bent.Inputs = slices.Clone(s.Inputs)
	for j := range bent.Inputs {
		if v := &bent.Inputs[j]; opts.Scale == ScaleAuto && !v.Ignored && v.Levels == nil {
			changed = v.compress(sample.Inputs[j].Values) || changed
		}
	}
	if changed {
		return []Schema{s, bent}, nil
	}
	return []Schema{s}, nil
}

// maxClasses is above any ordinary classification's. More levels than that are names.
const maxClasses = 100

var percentage = regexp.MustCompile(`(?i)%|(^|[^a-z])(per ?cent(age)?|pct)($|[^a-z])`)

// setKind gives the target v, which describes the column c of d, the kind that is asked for, or else the one that it shows.
func (v *Variable) setKind(d Data, c Column, kind Kind) error {
	values := vec.Present(c.Values)
	switch {
	case len(values) < 2:
		return d.errorf("training needs at least 2 rows that have a value of %q, and there are %d", v.Name, len(values))
	case v.Levels != nil && kind != "" && kind != Class:
		return optionErrorf("Kind", "is %s, but the target %q holds words", kind, v.Name)
	case v.Levels != nil && (len(v.Levels) < 2 || len(v.Levels) > maxClasses):
		return d.errorf(
			"the target %q has %s, and there may be from 2 to %d",
			v.Name,
			text.Count(len(v.Levels), "class"),
			maxClasses,
		)
	case v.Levels != nil:
		v.Centre, v.Scale = 0, 1
		v.Kind, v.SD = Class, likelihood.ClassSpread(values)
		return nil
	}
	v.Support = likelihood.Find(values, percentage.MatchString(v.Name+" "+v.Unit))
	zerosAndOnes := kind == Proportion && v.Kind == Binary // which are the extreme case of one
	if kind != "" && !zerosAndOnes {
		v.Support = likelihood.Asked(kind, v.Max)
	}
	if i := slices.IndexFunc(c.Values, func(y float64) bool { return !vec.Missing(y) && !v.Holds(y) }); i >= 0 {
		return d.cellErrorf(i, v.Name, "%s is not possible for a target of the kind %s", text.Exact(c.Values[i]), kind)
	}
	if v.Kind == Binary {
		v.Centre, v.Scale = 0, 1
	}
	return nil
}

// commonCodes are read as missing in new rows too, though training never met them.
var commonCodes = []float64{-9999, -999}

// setCodes keeps the declared codes, and those others that could not be values of v.
func (v *Variable) setCodes(found, declared []float64) {
	if v.Levels != nil || v.Ignored {
		return
	}
	v.Codes = slices.Clone(declared)
	for _, code := range found {
		if cells.Apart(code, v.Min, v.Max) {
			v.Codes = append(v.Codes, code)
		}
	}
	for _, code := range commonCodes {
		const ranges = 10 // no extrapolation reaches so far
		if code < v.Min-ranges*(v.Max-v.Min) {
			v.Codes = append(v.Codes, code)
		}
	}
	v.Codes = vec.Distinct(v.Codes)
}

// setTypical summarises a sample of the input v. Each typical value is a mean of several, and gives no row away.
func (v *Variable) setTypical(values []float64) {
	const parts, fewestInPart = 8, 4
	sorted := vec.Present(values)
	if v.Levels != nil || v.Ignored || len(sorted) < parts*fewestInPart {
		return
	}
	slices.Sort(sorted)
	for k := range parts {
		v.Typical = append(v.Typical, stat.Mean(sorted[k*len(sorted)/parts:(k+1)*len(sorted)/parts], nil))
	}
	mean, sd := stat.PopMeanStdDev(v.Typical, nil)
	for k, value := range v.Typical { // give back the variance within the parts
		v.Typical[k] = mean + (value-mean)*v.SD/cmp.Or(sd, 1)
	}
}

// compress gives the input v the asinh that brings a sample of it nearest to a normal shape, if it has a
// long tail. A few far values would otherwise take up most of its range.
func (v *Variable) compress(values []float64) bool {
	standard := vec.Map(vec.Present(values), func(x float64) float64 { return (x - v.Mean) / v.SD })
	a, found := cells.Compression(standard)
	if found {
		v.Knee, v.Bend, v.Centre, v.Scale = v.Mean+v.SD*a.Knee, v.SD*a.Width, a.Mean, a.SD
	}
	return found
}
