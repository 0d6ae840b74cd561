package gnbr

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// Origin is what it takes to repeat a fit, apart from the seed.
type Origin struct {
	Call     string     // "Fit", "FitSeries" or "Train"
	Source   string     // the training data's Source
	Hash     string     // and its [Data.Hash]
	Notes    []string   // and its Notes
	Settings []Setting  // the options that were set, other than Seed and those that cannot change the result
	Reading  []Setting  // the file and the options that the data was read with, if it was not changed afterwards
	BadCells []BadCells // the cells that Fit read as missing
	Version  string     // of this library
	CutShort bool       // Fit was interrupted, or ran out of time
}

// Setting is a field of [Options], with its value as text.
type Setting struct{ Name, Value string }

// BadCells is the cells of a column that have one value, which is no measurement.
type BadCells struct {
	Column string
	Value  float64
	Code   bool // it stands for a missing value; otherwise it is a gross error
	Count  int
	Rows   []int // the first few, as Data.Lines numbers them
}

func newOrigin(c call, d Data, opts Options) Origin {
	return Origin{
		Call: string(c), Source: d.Source, Hash: d.Hash(), Notes: slices.Clone(d.Notes),
		Settings: opts.settings(), Reading: d.reading(), Version: Version(),
	}
}

// reading returns d.Reading without its last setting, a checksum, or nil if that shows that d has changed since.
func (d Data) reading() []Setting {
	last := len(d.Reading) - 1
	if last < 0 || d.Reading[last] != (Setting{"Checksum", d.Checksum()}) {
		return nil
	}
	return slices.Clone(d.Reading[:last])
}

// TrainedOn reports whether d is the data that the model was trained on. It matches
// columns by name, and ignores those that the model does not have.
func (m *Model) TrainedOn(d Data) bool { return m.form().trainedOn(d) }

func (m *Model) trainedOnTable(d Data) bool {
	byName := d.columnsByName()
	d.Inputs, d.Targets = pickColumns(byName, m.Schema.Inputs), pickColumns(byName, m.Schema.Targets)
	if d.Hash() == m.Origin.Hash {
		return true
	}
	// Fit makes categories of numbered groups and classes, and a file is then read so for its model.
	d.Targets = vec.Map(d.Targets, Column.asNumbers)
	for j, c := range d.Inputs {
		if m.Schema.Inputs[m.Schema.input(c.Name)].Part == GroupPart {
			d.Inputs[j] = c.asNumbers()
		}
	}
	return d.Hash() == m.Origin.Hash
}

// asNumbers undoes [Column.asCategory]. It returns c as it is unless every level is a number.
func (c Column) asNumbers() Column {
	numbers := make([]float64, len(c.Levels))
	for k, level := range c.Levels {
		var err error
		numbers[k], err = strconv.ParseFloat(level, 64)
		if err != nil {
			return c
		}
	}
	if c.Levels != nil {
		c.Levels, c.Values = nil, slices.Clone(c.Values)
		for _, i := range vec.Where(len(c.Values), func(i int) bool { return !vec.Missing(c.Values[i]) }) {
			c.Values[i] = numbers[int(c.Values[i])]
		}
	}
	return c
}

// constantNames gives the names of the options' constants, in order.
var constantNames = map[reflect.Type][]string{
	reflect.TypeFor[Method]():     {"GNBR", "Fixed", "Unregularised", "Stopped"},
	reflect.TypeFor[Scaling]():    {"ScaleAuto", "ScaleRange", "ScaleStandard", "ScaleNone"},
	reflect.TypeFor[Priors]():     {"PriorsAuto", "PriorsShared", "PriorsPerLayer", "PriorsPerInput"},
	reflect.TypeFor[Activation](): {Tanh.String(), LogSigmoid.String(), Linear.String()},
}

// settings lists the options that are set and can change the result, other than the seed.
func (o Options) settings() []Setting {
	o.Seed, o.Threads, o.Watch, o.Observe = 0, 0, nil, nil
	var settings []Setting
	for name, value := range o.normalised().given {
		s := Setting{name, fmt.Sprint(value)}
		switch names := constantNames[value.Type()]; {
		case names != nil:
			s.Value = names[value.Int()]
		case s.Name == "Validation":
			s.Value = fmt.Sprintf("%d rows with the hash %s", o.Validation.Len(), o.Validation.Hash())
		case s.Name == "Start" || s.Name == "Frozen":
			s.Value = fmt.Sprintf("%d values", value.Len())
		case s.Name == "Groups":
			s.Value = fmt.Sprintf("%q", o.Groups)
		case s.Name == "StopWhen":
			s.Value = "a function"
		}
		settings = append(settings, s)
	}
	return settings
}

// recipe returns the call and the options that made m. It fails if they cannot be told from its Origin.
func (m *Model) recipe() (Fitter, Options, error) {
	fit := map[call]Fitter{callFit: Fit, callTrain: Train}[call(m.Origin.Call)]
	opts := Options{Seed: m.Seed}
	if fit == nil {
		return nil, opts, fmt.Errorf("gnbr: a model from %s cannot be cross-validated as a table", m.Origin.Call)
	}
	for _, s := range m.Origin.Settings {
		if !s.parse(reflect.ValueOf(&opts).Elem().FieldByName(s.Name)) {
			return nil, opts, optionErrorf(s.Name, "is not kept with a model, so its fit cannot be repeated")
		}
	}
	return fit, opts, nil
}

// word matches what a space parts in a list that fmt printed.
var word = regexp.MustCompile(`("(\\.|[^"\\])*"|[^ "]+)+ ?`)

// parse sets an option to the value of s, and reports whether it could.
func (s Setting) parse(option reflect.Value) bool {
	if !option.IsValid() {
		return false
	}
	switch names := constantNames[option.Type()]; {
	case names != nil:
		option.SetInt(int64(slices.Index(names, s.Value)))
		return true
	case option.Kind() == reflect.String:
		option.SetString(s.Value)
		return true
	case s.Name == "TimeLimit":
		limit, err := time.ParseDuration(s.Value)
		option.SetInt(int64(limit))
		return err == nil
	}
	asJSON := strings.Join(word.FindAllString(s.Value, -1), ",")
	return json.Unmarshal([]byte(asJSON), option.Addr().Interface()) == nil
}

// Version returns the version of this library in the running program, or "(devel)" if it has none.
func Version() string { return version() }

var version = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if strings.HasPrefix(reflect.TypeFor[Model]().PkgPath(), module.Path+"/") && module.Replace == nil &&
				module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
})
