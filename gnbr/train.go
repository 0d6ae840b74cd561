package gnbr

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/gnbr-go/lab/gnbr/internal/committee"
	"github.com/gnbr-go/lab/gnbr/internal/progress"
	"github.com/gnbr-go/lab/gnbr/internal/solver"
	"github.com/gnbr-go/lab/gnbr/internal/team"
	"github.com/gnbr-go/lab/gnbr/internal/train"
	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

// Train fits one network of a given size, with the thesis's objective. To have the size
// and the rest chosen from the data, use Fit.
//
// If ctx ends or Options.TimeLimit passes, Train returns the model so far, with the reason
// [Interrupted], and no error.
func Train(ctx context.Context, d Data, opts Options) (*Model, error) {
	runs, err := trainAll(ctx, callTrain, d, [][]int{opts.Hidden}, opts)
	if err != nil {
		return nil, err
	}
	return best(runs[0], opts.Method), nil
}

// Untrained returns the model from which [Train] would set out, with the errors and the posterior
// that its first weights have. With [Model.ErrorFunc], it is the start for an optimiser of your own.
func Untrained(d Data, opts Options) (*Model, error) {
	t, err := newTrainer(callTrain, d, opts)
	if err != nil {
		return nil, err
	}
	spec, err := t.spec(opts.Hidden, 1)
	if err != nil {
		return nil, err
	}
	spec.Observe = func(solver.State, float64) bool { return false }
	m, err := t.run(context.Background(), spec)
	if err != nil {
		return nil, err
	}
	return m.WithStop(0, Stop{Reason: EpochLimit})
}

// defaultHidden is the size that MATLAB's fitnet starts from.
var defaultHidden = []int{10}

// trainer holds what the runs of one call share.
type trainer struct {
	opts       Options
	schema     Schema
	rows       *solver.Rows
	validation *solver.Rows
	watched    []*solver.Rows
	// blank returns a model that lacks only its network. Training needs nothing from it.
	blank func() Model
}

func newTrainer(c call, d Data, opts Options) (*trainer, error) {
	if err := opts.check(c); err != nil {
		return nil, err
	}
	schema, err := newSchema(d, opts.Scale)
	if err != nil {
		return nil, err
	}
	t := &trainer{opts: opts.normalised(), schema: schema}
	t.rows, err = schema.rows(d)
	if err == nil && opts.Validation.Len() > 0 {
		t.validation, err = schema.rows(opts.Validation)
	}
	if err != nil {
		return nil, err
	}
	for _, set := range opts.Watch {
		rows, err := schema.rows(set)
		if err != nil {
			return nil, err
		}
		t.watched = append(t.watched, rows)
	}
	t.blank = sync.OnceValue(func() Model {
		schema.findRelations(d.keeping(d.Usable()))
		return Model{Schema: schema, Envelope: committee.NewEnvelope(t.rows.Block), Origin: newOrigin(callTrain, d, opts)}
	})
	return t, nil
}

// trainAll trains Options.Restarts networks for each list of hidden layers.
func trainAll(ctx context.Context, c call, d Data, hidden [][]int, opts Options) (_ [][]*Model, err error) {
	defer team.Recover(&err)
	ctx, cancel := opts.limitTime(ctx)
	defer cancel()
	t, err := newTrainer(c, d, opts)
	if err != nil {
		return nil, err
	}
	restarts, threads := max(opts.Restarts, 1), team.Threads(opts.Threads)
	count := len(hidden) * restarts
	specs := make([]train.Spec, len(hidden))
	for i, layers := range hidden { // refuse now, not after the sizes that do fit
		specs[i], err = t.spec(layers, min(count, threads))
		if err != nil {
			return nil, err
		}
	}
	if threads > count { // on a few hundred rows, that saves a twentieth of the call
		wait := team.Start(func() { t.blank() })
		defer wait()
	}
	job := func(ctx context.Context, i int) (*Model, error) {
		i = count - 1 - i // sizes usually rise, and the slowest should not start last
		spec := specs[i/restarts]
		spec.Stream, spec.Threads = uint64(i%restarts), max(1, threads/count)
		spec.Observe = t.observer(spec, i == 0)
		return t.run(ctx, spec)
	}
	if count == 1 { // it reports its own epochs
		m, err := job(ctx, 0)
		return [][]*Model{{m}}, err
	}
	models, err := progress.Each(ctx, "training networks", count, threads, job)
	slices.Reverse(models)
	return slices.Collect(slices.Chunk(models, restarts)), err
}

// spec describes a run with the given hidden layers, of which several may go on together.
func (t *trainer) spec(hidden []int, together int) (train.Spec, error) {
	o := t.opts
	if err := checkHidden(hidden); err != nil {
		return train.Spec{}, err
	}
	switch {
	case len(hidden) == 0:
		hidden = defaultHidden
	case hidden[0] == 0:
		hidden = nil
	}
	s := train.Spec{
		Hidden: hidden, Activation: o.Activation, Unscaled: o.Scale == ScaleNone,
		Method: o.Method, Alpha: o.Alpha, Beta: o.Beta, NoisePerOutput: o.NoisePerOutput,
		Centre: o.Centre, Elimination: o.Elimination,
		Seed: o.Seed, Start: o.Start, StartScale: o.StartScale, Frozen: o.Frozen,
		Epochs: o.Epochs, Tolerance: o.Tolerance, Thesis: o.Thesis, Threads: o.Threads,
		Validation: t.validation, Patience: o.Patience,
	}
	if o.StopWhen != nil {
		s.Patience = math.MaxInt
	}
	shape := s.Shape(t.rows)
	name, weights := architecture(shape.Sizes), shape.Weights()
	switch {
	case o.Start != nil && len(o.Start) != weights:
		return s, optionErrorf("Start", "has %d weights, but a %s network has %d", len(o.Start), name, weights)
	case o.Frozen != nil && len(o.Frozen) != weights:
		return s, optionErrorf("Frozen", "has %d entries, but a %s network has %d weights", len(o.Frozen), name, weights)
	}
	var err error
	switch {
	case o.Groups != nil || o.Priors == PriorsPerInput:
		s.InputGroups, err = t.schema.inputGroups(o.Groups)
	case o.Priors == PriorsPerLayer:
		s.InputGroups = make([]int, shape.Inputs())
	}
	return s, cmp.Or(err, prefixed(s.CheckMemory(t.rows, together)))
}

// observer passes a run's epochs to Options.StopWhen and, if it is the first run, to Options.Observe.
func (t *trainer) observer(spec train.Spec, first bool) func(solver.State, float64) bool {
	observe, stopWhen := t.opts.Observe, t.opts.StopWhen
	if !first {
		observe = nil
	}
	if observe == nil && stopWhen == nil {
		return nil
	}
	meters := vec.Map(t.watched, func(rows *solver.Rows) func([]float64) float64 { return rows.Meter(spec.Shape(t.rows)) })
	return func(s solver.State, validation float64) bool {
		e := Epoch{
			Number: s.Epoch, ED: s.ED, EW: s.EW, Alpha: s.Alpha, Beta: s.Beta, Gamma: s.Gamma, Mu: s.Mu,
			Validation: validation, Weights: s.Weights,
		}
		for _, meter := range meters {
			e.Watched = append(e.Watched, meter(s.Weights))
		}
		if observe != nil {
			observe(e)
		}
		return stopWhen == nil || !stopWhen(e)
	}
}

// run trains a network, and makes a model of it.
func (t *trainer) run(ctx context.Context, spec train.Spec) (*Model, error) {
	n, err := train.Run(ctx, t.rows, spec)
	if err != nil {
		return nil, prefixed(err)
	}
	m := new(t.blank())
	m.Networks, m.Members, m.Seed = []*Network{newNetwork(n)}, []Member{{Share: 1, Doubt: 1}}, spec.Seed
	noiseGiven := spec.Method == Fixed && spec.Beta > 0
	if noiseGiven || !n.Scant() {
		return m, nil
	}
	for o, target := range t.schema.Targets {
		expected, noise, tail := n.Calibrate(t.rows, o, target.spread())
		rmse := target.Scale * math.Sqrt(expected)
		m.Outcomes = append(m.Outcomes, Outcome{
			RMSE: rmse, R2: target.r2(rmse), Basis: Basis{Method: LeaveOneOut}, NoiseSD: target.Scale * math.Sqrt(noise),
			Curve: 1, Noise: NoiseModel{Variance: noise}, Shape: Shape{Tail: tail},
		})
	}
	return m, nil
}

// best picks among restarts. GNBR's F cannot rank them, since it is n/2 for all.
func best(models []*Model, method Method) *Model {
	score := func(m *Model) float64 {
		n := m.Network()
		switch method {
		case GNBR:
			return -n.Evidence.Log()
		case Stopped:
			return n.Stop.Value
		}
		return n.Beta*n.ED + n.Alpha*n.EW
	}
	return slices.MinFunc(models, func(a, b *Model) int { return cmp.Compare(score(a), score(b)) })
}

// Epoch is the state of training after one accepted step. Errors are in scaled units.
type Epoch struct {
	Number      int
	ED, EW      float64 // the sum of squared errors, and the penalty on the weights
	Alpha, Beta float64
	Gamma       float64   // the effective number of parameters
	Mu          float64   // the Levenberg-Marquardt damping
	Validation  float64   // the sum of squared errors on Options.Validation
	Watched     []float64 // the same on each of Options.Watch
	// Weights is valid only until Options.Observe returns.
	Weights []float64
}

// History is the epochs of one run. Pass its Record method as [Options.Observe].
type History []Epoch

// maxRecordedWeights keeps the history of a very wide network from filling memory.
const maxRecordedWeights = 5000

// Record appends e, with a copy of its weights if there are no more than 5,000.
func (h *History) Record(e Epoch) {
	if len(e.Weights) > maxRecordedWeights {
		e.Weights = nil
	}
	e.Weights = slices.Clone(e.Weights)
	*h = append(*h, e)
}

// Series returns one number for each epoch.
func (h History) Series(value func(Epoch) float64) []float64 {
	out := make([]float64, len(h))
	for i, e := range h {
		out[i] = value(e)
	}
	return out
}
