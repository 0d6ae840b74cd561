package solver

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Hyperprior is what is known of the groups' αs beforehand. The zero value gives MacKay's
// updates as they stand.
type Hyperprior struct {
	// Alphas, if not nil, gives each group's first α, as an earlier run left it. The groups
	// then keep apart from the first epoch.
	Alphas []float64
	// If Inputs is positive, only that many groups, the first, have αs of their own, and the
	// rest have the overall α. Left free, the layers of a network can trade small weights in
	// one for huge weights in the next, and it then runs wild between the rows.
	Inputs int
	// Sparsity is added to each of those groups' γ. That is a prior which favours large
	// αs, so that an input stays on only if it does clearly more than chance would.
	Sparsity float64
}

// hyper holds α and β, and defines the objective F = Σₒ βₒE_Dₒ + Σ_g α_g E_Wg.
type hyper struct {
	*Config
	rows    float64
	alpha   []float64 // for each group of weights
	overall float64   // the one α that gives the same penalty
	beta    []float64 // for each output
	gammas  []float64 // each group's share of γ
	used    []float64 // each output's share of γ; kept only for NoisePerOutput

	diagonal, sizes, ratios []float64
}

const (
	// minMeanSquare is the floor on the noise variance, for data that has none.
	minMeanSquare = 1e-24
	// maxCondition bounds βJᵀJ against α, since beyond it γ is only rounding error.
	maxCondition = 1e14
	// maxSpread bounds how far one group's α may be from the overall α.
	maxSpread = 1e8
	// maxLooseness bounds how far below it an input's α may be, where Hyperprior.Inputs ties the layers.
	maxLooseness = 4
)

func newHyper(c *Config, rows int) *hyper {
	groups, outputs := 1, c.Shape.Outputs()
	for _, g := range c.Groups {
		groups = max(groups, g+1)
	}
	h := &hyper{
		Config: c, rows: float64(rows), overall: c.Alpha,
		alpha: make([]float64, groups), gammas: make([]float64, groups), sizes: make([]float64, groups),
		beta: make([]float64, outputs), used: make([]float64, outputs), ratios: make([]float64, outputs),
		diagonal: make([]float64, c.Shape.Weights()),
	}
	floats.AddConst(c.Alpha, h.alpha)
	copy(h.alpha, c.Alphas)
	floats.AddConst(c.Beta, h.beta)
	return h
}

func (h *hyper) group(weight int) int {
	if h.Groups == nil {
		return 0
	}
	return h.Groups[weight]
}

// oneGroup reports whether the weights in [from, to) share an α.
func (h *hyper) oneGroup(from, to int) bool {
	for i := from; i < to && h.Groups != nil; i++ {
		if h.Groups[i] != h.Groups[from] {
			return false
		}
	}
	return true
}

func (h *hyper) samples() float64 { return h.rows * float64(len(h.beta)) }
func (h *hyper) gamma() float64   { return floats.Sum(h.gammas) }

// mix returns each β divided by the first, valid until the next call.
func (h *hyper) mix() []float64 {
	for o, beta := range h.beta {
		h.ratios[o] = beta / h.beta[0]
	}
	return h.ratios
}

// relative returns each α divided by the overall one.
func (h *hyper) relative() []float64 {
	relative := make([]float64, len(h.alpha))
	for g, alpha := range h.alpha {
		relative[g] = 1
		if alpha != h.overall {
			relative[g] = alpha / h.overall
		}
	}
	return relative
}

// penalties returns each group's E_W (Eq. 46 or 47), valid until the next call. Frozen weights cost nothing.
func (h *hyper) penalties(w []float64) []float64 {
	if h.Groups == nil && h.Frozen == nil && h.Elimination == 0 && h.Centre == 0 {
		h.sizes[0] = floats.Dot(w, w)
		return h.sizes
	}
	clear(h.sizes)
	for i, v := range w {
		if h.Frozen != nil && h.Frozen[i] {
			continue
		}
		size := (v - h.Centre) * (v - h.Centre)
		if h.Elimination > 0 {
			size /= size + h.Elimination*h.Elimination
		}
		h.sizes[h.group(i)] += size
	}
	return h.sizes
}

// objective returns F, given each output's squared error.
func (h *hyper) objective(errors, w []float64) float64 {
	return floats.Dot(h.beta, errors) + floats.Dot(h.alpha, h.penalties(w))
}

// prior returns the diagonal Λ for which the penalty's gradient at w is 2Λ(w − w₀), valid
// until the next call. For Eq. 47 that makes a quadratic that touches the penalty from above.
func (h *hyper) prior(w []float64) []float64 {
	for i, v := range w {
		h.diagonal[i] = h.alpha[h.group(i)]
		if scale := h.Elimination * h.Elimination; scale > 0 {
			h.diagonal[i] *= scale / ((v*v + scale) * (v*v + scale))
		}
	}
	return h.diagonal
}

// logPrior returns log det Λ.
func (h *hyper) logPrior(prior []float64) float64 {
	if h.Groups == nil && h.Elimination == 0 {
		return float64(len(prior)) * math.Log(prior[0])
	}
	sum := 0.0
	for _, a := range prior {
		sum += math.Log(a)
	}
	return sum
}

// assume sets γ where it cannot be measured, and shares it out evenly.
func (h *hyper) assume(gamma float64) {
	clear(h.gammas)
	for i := range h.diagonal {
		h.gammas[h.group(i)] += gamma / float64(len(h.diagonal))
	}
	clear(h.used)
	floats.AddConst(gamma/float64(len(h.used)), h.used)
}

// estimate sets α = γ/2E_W (Eq. 74) and β = (n − γ)/2E_D (Eq. 76). Unless apart is set, all groups get one α.
func (h *hyper) estimate(errors, w []float64, apart bool) {
	sizes := h.penalties(w)
	h.overall = max(h.gamma(), 1e-100) / (2 * max(floats.Sum(sizes), 1e-100))
	least := h.overall / maxSpread
	if h.Inputs > 0 && h.Shape.Layers() > 1 {
		least = h.overall / maxLooseness
	}
	for g := range h.alpha {
		h.alpha[g] = h.overall
		if len(h.alpha) == 1 || !apart && h.Alphas == nil || h.Inputs > 0 && g >= h.Inputs {
			continue
		}
		h.alpha[g] = h.overall * maxSpread * max(float64(h.Inputs)/20, 1) // thousands that are off must not add up
		if h.gammas[g] > 0 && sizes[g] > 0 {
			h.alpha[g] = min(h.alpha[g], max((h.gammas[g]+h.Sparsity)/(2*sizes[g]), least))
		}
	}
	if h.KnownNoise {
		h.beta[0] = h.Beta
		return
	}
	h.estimateNoise(errors, 1e-6)
}

// estimateNoise sets β by Eq. 76, taking n − γ to be at least minFree.
func (h *hyper) estimateNoise(errors []float64, minFree float64) {
	for o := range h.beta {
		free, sum := h.samples()-h.gamma(), floats.Sum(errors)
		if h.NoisePerOutput {
			free, sum = h.rows-h.used[o], errors[o]
		}
		h.beta[o] = 1 / (2 * max(sum/max(free, minFree), minMeanSquare))
	}
}

// setAlpha gives every group the same α.
func (h *hyper) setAlpha(alpha float64) {
	h.overall = alpha
	clear(h.alpha)
	floats.AddConst(alpha, h.alpha)
}
