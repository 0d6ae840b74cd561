package gnbr

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/gnbr-go/lab/gnbr/internal/likelihood"
	"github.com/gnbr-go/lab/gnbr/internal/network"
	"github.com/gnbr-go/lab/gnbr/internal/search"
	"github.com/gnbr-go/lab/gnbr/internal/text"
	"github.com/gnbr-go/lab/gnbr/internal/train"
	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// Activation is the transfer function of the hidden layers. The output layer is linear.
type Activation = network.Activation

// The transfer functions.
const (
	Tanh       = network.Tanh       // the thesis's tansig
	LogSigmoid = network.LogSigmoid // 1/(1+e⁻ⁿ)
	Linear     = network.Linear     // the identity
)

// Method says how training sets α and β in F = βE_D + αE_W (Eq. 56).
type Method = train.Method

// The training methods.
const (
	GNBR          = train.GNBR          // re-estimate α and β after each step (Eqs. 74 and 76)
	Fixed         = train.Fixed         // hold them at Options.Alpha and Options.Beta (chapter 5)
	Unregularised = train.Unregularised // α = 0 and β = 1 (chapter 2)
	Stopped       = train.Stopped       // unregularised, keeping the best epoch on Options.Validation (chapter 7)
)

// Scaling says how columns are mapped to the units that the network sees.
type Scaling int

// The scalings.
const (
	ScaleAuto     Scaling = iota // ScaleRange for Train; Fit chooses
	ScaleRange                   // each column to [−1, 1] (Eq. 122)
	ScaleStandard                // each column to mean 0 and standard deviation 1
	ScaleNone                    // the columns as they are
)

// Priors says which weights share an α.
type Priors = search.Priors

// The ways of sharing α.
const (
	PriorsAuto     = search.PriorsAuto     // PriorsShared for Train; Fit chooses
	PriorsShared   = search.PriorsShared   // one α for all weights, as in the thesis
	PriorsPerLayer = search.PriorsPerLayer // one α for each layer's weights, and one for each layer's biases
	PriorsPerInput = search.PriorsPerInput // as PriorsPerLayer, with one α for each input (relevance determination)
)

// Kind says which values a target can take. No prediction or bound from [Fit] is impossible for its kind.
type Kind = likelihood.Kind

// The kinds of target.
const (
	Number     = likelihood.Number     // any number
	Positive   = likelihood.Positive   // an amount that is never negative, with or without exact zeros
	Count      = likelihood.Count      // 0, 1, 2…
	Proportion = likelihood.Proportion // from 0 to 1, or from 0 to 100
	Binary     = likelihood.Binary     // 0 or 1, whose prediction is the probability of 1
	Class      = likelihood.Class      // one of several levels, each of which gets a probability
)

// Options controls training. The zero value works. An option that does not apply to a call, or that
// another would leave without effect, gives an [*OptionError]; docs/library.md has the table.
type Options struct {
	// Hidden gives the number of neurons in each hidden layer; {0} is a linear model.
	// By default Train uses one layer of 10, and Fit chooses.
	Hidden []int
	// Activation is the hidden layers' transfer function; the default is Tanh.
	Activation Activation
	// Scale is the scaling of inputs and targets.
	Scale Scaling
	// Seed fixes every random choice, whatever the number of threads.
	Seed uint64
	// Restarts is the number of starting points tried for each size. By default Train and
	// Sweep try one, and Fit chooses. Train and Sweep keep the run with the highest
	// evidence or, for the methods other than GNBR, the lowest objective.
	Restarts int

	// Kind is the kind of every target. By default Fit finds each one's from its values.
	Kind Kind
	// GroupBy names the input whose rows belong together, such as a subject or a batch. They are then
	// held out together, and the expected error is for a new group. By default Fit looks for one.
	GroupBy string
	// Missing lists numbers that stand for a missing value in any column, beyond the codes such
	// as −999 that Fit recognises itself.
	Missing []float64

	// Method is the way α and β are set; the default is GNBR.
	Method Method
	// Alpha and Beta are the constants of the Fixed method, where Beta defaults to 1.
	// For GNBR they are the starting values. By default it takes those from the first
	// weights. With Thesis, Start, StartScale or ScaleNone, where the first weights' size says
	// little about the prior, it starts from 0 and 1, as the thesis does.
	Alpha, Beta float64
	// Priors says which weights share an α.
	Priors Priors
	// Groups lists the inputs, by name, that share an α. It implies PriorsPerInput.
	Groups [][]string
	// NoisePerOutput gives each target its own β in Train. Fit always does so.
	NoisePerOutput bool
	// Centre is w₀ in the penalty E_W = Σ(w − w₀)² (Eq. 46).
	Centre float64
	// Elimination, if positive, is w₀ in the penalty E_W = Σw²/(w² + w₀²) (Eq. 47), which
	// then replaces Eq. 46. It needs the Fixed method.
	Elimination float64

	// Start gives the first weights, in the order of Network.Weights. The default is
	// Nguyen-Widrow initialisation.
	Start []float64
	// StartScale multiplies the first weights; the default is 1.
	StartScale float64
	// Frozen marks the weights that training must leave at their first value.
	Frozen []bool

	// Epochs limits the number of accepted steps; the default is 3000.
	Epochs int
	// Tolerance is the relative change in E_D, E_W and γ that may remain when training
	// stops as converged; the default is 1e-5.
	Tolerance float64
	// Thesis selects the thesis's exact schedule: a start from α = 0 and β = 1, plain
	// Gauss-Newton steps, μ from 0.005 in factors of 10, and no stop until μ passes 1e10.
	// It has the same fixed points as the default, and takes longer to reach them.
	Thesis bool
	// Validation holds the rows that the Stopped method watches.
	Validation Data
	// Patience is the number of epochs that Stopped waits for a new lowest validation
	// error; the default is 6.
	Patience int
	// StopWhen takes the place of Patience. It sees each epoch, and ends the run by returning true.
	StopWhen func(Epoch) bool
	// TimeLimit, if positive, ends the work as a cancelled context does: with the best
	// model so far, marked as cut short. A long one also lets Fit search further.
	TimeLimit time.Duration
	// Threads limits the cores used; the default is all. It never changes the result.
	Threads int

	// Watch lists further data sets, whose squared error each Epoch reports.
	Watch []Data
	// Observe is called with the starting point, as epoch 0, and after each epoch. With
	// several restarts it follows the first.
	Observe func(Epoch)
}

// A call is a function that takes Options.
type call string

const (
	callTrain     call = "Train"
	callSweep     call = "Sweep"
	callRecipe    call = "Recipe"
	callFit       call = "Fit"
	callFitSeries call = "FitSeries"
	// callValidate is CrossValidate, which hands its options to Fit or Train. That then checks them too.
	callValidate call = "CrossValidate"
)

var (
	everyCall  = []call{callTrain, callSweep, callRecipe, callFit, callFitSeries, callValidate}
	tableCalls = []call{callTrain, callSweep, callRecipe, callFit, callValidate}
	gnbrRuns   = []call{callTrain, callSweep, callRecipe, callValidate}
	anyRuns    = []call{callTrain, callSweep, callValidate}
	ownRuns    = []call{callTrain, callSweep}
	automatic  = []call{callFit, callFitSeries, callValidate}
)

// applies lists the calls to which each option applies. To set it for any other is an error.
var applies = map[string][]call{
	"Hidden":         everyCall,
	"Activation":     everyCall,
	"Scale":          everyCall,
	"Seed":           everyCall,
	"Restarts":       everyCall,
	"Priors":         everyCall,
	"Epochs":         everyCall,
	"Tolerance":      everyCall,
	"TimeLimit":      everyCall,
	"Threads":        everyCall,
	"NoisePerOutput": everyCall,
	"Groups":         tableCalls,
	"Kind":           automatic,
	"GroupBy":        automatic,
	"Missing":        automatic,
	"Alpha":          gnbrRuns,
	"Beta":           gnbrRuns,
	"Centre":         gnbrRuns,
	"StartScale":     gnbrRuns,
	"Thesis":         gnbrRuns,
	"Validation":     gnbrRuns,
	"Method":         anyRuns,
	"Elimination":    anyRuns,
	"Start":          anyRuns,
	"Frozen":         anyRuns,
	"Patience":       anyRuns,
	"StopWhen":       ownRuns,
	"Watch":          ownRuns,
	"Observe":        ownRuns,
}

// Limits far above any use. They keep a slip of the finger from filling memory.
const (
	maxLayers   = 100
	maxNeurons  = 1_000_000
	maxRestarts = 10_000
	maxThreads  = 4096
)

// normalised returns o with each other spelling of a default as the zero value.
func (o Options) normalised() Options {
	fields := reflect.ValueOf(&o).Elem()
	for i := range fields.NumField() {
		if value := fields.Field(i); value.Kind() == reflect.Slice && value.Len() == 0 {
			value.SetZero()
		}
	}
	if o.StartScale == 1 {
		o.StartScale = 0
	}
	if o.Validation.Len() == 0 {
		o.Validation = Data{}
	}
	return o
}

// given yields the name and the value of each option that is not zero.
func (o Options) given(yield func(name string, value reflect.Value) bool) {
	fields := reflect.ValueOf(o)
	for i := range fields.NumField() {
		if value := fields.Field(i); !value.IsZero() && !yield(fields.Type().Field(i).Name, value) {
			return
		}
	}
}

// check finds the faults in o, for a call, that do not depend on the data.
func (o Options) check(c call) error {
	o = o.normalised()
	for name := range o.given {
		if calls := applies[name]; !slices.Contains(calls, c) {
			names := vec.Map(calls, func(c call) string { return string(c) })
			return optionErrorf(name, "does not apply to %s; it is for %s", c, text.List(names))
		}
	}
	return cmp.Or(o.checkValues(), o.checkCombination(), checkHidden(o.Hidden))
}

func (o Options) checkValues() error {
	const amount, constant = "it must be a number, zero or more", "it must be one of its named constants"
	isAmount := func(v float64) bool { return v >= 0 && !vec.Missing(v) }
	upTo := func(limit int) string { return "it must be from 0 to " + strconv.Itoa(limit) }
	for _, rule := range []struct {
		option string
		holds  bool
		needs  string
	}{
		{"Alpha", isAmount(o.Alpha), amount},
		{"Beta", isAmount(o.Beta), amount},
		{"Elimination", isAmount(o.Elimination), amount},
		{"StartScale", isAmount(o.StartScale), amount},
		{"Tolerance", isAmount(o.Tolerance), amount},
		{"Epochs", o.Epochs >= 0, amount},
		{"Patience", o.Patience >= 0, amount},
		{"Restarts", o.Restarts >= 0 && o.Restarts <= maxRestarts, upTo(maxRestarts)},
		{"Threads", o.Threads >= 0 && o.Threads <= maxThreads, upTo(maxThreads)},
		{"Method", o.Method >= GNBR && o.Method <= Stopped, constant},
		{"Activation", o.Activation >= Tanh && o.Activation <= Linear, constant},
		{"Scale", o.Scale >= ScaleAuto && o.Scale <= ScaleNone, constant},
		{"Priors", o.Priors >= PriorsAuto && o.Priors <= PriorsPerInput, constant},
		{"Kind", o.Kind == "" || slices.Contains(likelihood.Kinds, o.Kind), constant},
		{"Centre", !vec.Missing(o.Centre), "it must be a finite number"},
	} {
		if !rule.holds {
			return optionErrorf(rule.option, "is %v, but %s", reflect.ValueOf(o).FieldByName(rule.option), rule.needs)
		}
	}
	if slices.ContainsFunc(o.Start, vec.Missing) {
		return optionErrorf("Start", "must hold finite numbers")
	}
	return nil
}

// checkCombination refuses an option that another contradicts, or would leave without effect.
func (o Options) checkCombination() error {
	penalised := o.Method == GNBR || o.Method == Fixed
	for _, rule := range []struct {
		option        string
		isSet, allows bool
		needs         string
	}{
		{"Method", o.Method == Stopped, o.Validation.Len() > 0, "rows in Options.Validation, to be Stopped by"},
		{"Patience", o.Patience > 0, o.Method == Stopped && o.StopWhen == nil, "the Stopped method, and no StopWhen"},
		{"StopWhen", o.StopWhen != nil, o.Method == Stopped && o.Restarts <= 1, "the Stopped method, and one restart"},
		{"Elimination", o.Elimination > 0, o.Method == Fixed && o.Centre == 0, "the Fixed method, and no Centre"},
		{"Alpha", o.Alpha != 0, penalised, "the Fixed or GNBR method"},
		{"Beta", o.Beta != 0, penalised, "the Fixed or GNBR method"},
		{"Centre", o.Centre != 0, penalised, "the Fixed or GNBR method"},
		{"NoisePerOutput", o.NoisePerOutput, o.Method == GNBR, "the GNBR method"},
		{"Priors", o.Priors > PriorsShared, o.Method == GNBR, "the GNBR method, to estimate several αs"},
		{"Groups", o.Groups != nil, o.Method == GNBR, "the GNBR method, to estimate several αs"},
		{"Groups", o.Groups != nil, o.Priors == PriorsAuto || o.Priors == PriorsPerInput, "PriorsPerInput or PriorsAuto"},
	} {
		if rule.isSet && !rule.allows {
			return optionErrorf(rule.option, "needs %s", rule.needs)
		}
	}
	return nil
}

func checkHidden(hidden []int) error {
	if len(hidden) == 0 || slices.Equal(hidden, []int{0}) {
		return nil
	}
	if len(hidden) > maxLayers || slices.Min(hidden) < 1 || slices.Max(hidden) > maxNeurons {
		return optionErrorf("Hidden", "is %v, but there may be up to %d hidden layers, of 1 to %d neurons each",
			hidden, maxLayers, maxNeurons)
	}
	return nil
}

// limitTime applies Options.TimeLimit.
func (o Options) limitTime(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.TimeLimit > 0 {
		return context.WithTimeout(ctx, o.TimeLimit)
	}
	return ctx, func() {}
}
