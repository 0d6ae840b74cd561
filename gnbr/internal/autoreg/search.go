package autoreg

import (
	"cmp"
	"math"
	"slices"
)

// Family is a list of groups of columns, such as lags or harmonics, of which a model takes the first few.
type Family struct {
	Groups  [][]int
	Penalty float64 // the further cost of taking any, for having been one of many tried
}

// Form is a kind of model: the columns that it always has, and the families that it draws on.
type Form struct {
	Fixed    []int
	Penalty  float64 // the cost of the fixed columns
	Families []Family
}

// Choice is one model.
type Choice struct {
	Form  int
	Use   []int   // its columns, in rising order
	Cost  float64 // about −2 log evidence
	Share float64 // its posterior probability
}

// MinFreedom is the least by which the rows must outnumber a model's columns.
const MinFreedom = 3

// Search returns the most probable models, best first, with shares that add up to one. It
// returns none if the rows are too few for every form.
//
// A model's cost is Schwarz's criterion with Hurvich and Tsai's correction for few rows.
// For each form, the search improves one family at a time until none can be improved.
// If doubt is not nil, it gives a further cost for each model that is still in the running.
func (r *Regression) Search(forms []Form, doubt func(Choice) float64) []Choice {
	var seen []Choice
	for f, form := range forms {
		if len(form.Fixed)+MinFreedom > r.Rows {
			continue
		}
		form.Families = append(slices.Clone(form.Families), Family{}) // so that the bare form is visited
		order := make([]int, len(form.Families))
		for i := range order {
			order[i] = i
		}
		for range 2 { // families can stand in for each other, so it matters which goes first
			r.descend(form, order, func(use []int, cost float64) {
				seen = append(seen, Choice{Form: f, Use: use, Cost: cost})
			})
			slices.Reverse(order)
		}
	}
	return r.leading(contenders(seen, doubt))
}

// negligible is the extra cost that leaves a model under 1% as probable as the best.
const negligible = 9.2

func (r *Regression) descend(form Form, order []int, visit func(use []int, cost float64)) {
	n, taken := float64(r.Rows), make([]int, len(form.Families))
	most := max(len(form.Fixed), min(r.Rows*3/5, r.Rows-MinFreedom))
	best := math.Inf(1)
	var ends []int
	for improved := true; improved; {
		improved = false
		for _, i := range order {
			use, penalty := append(make([]int, 0, len(r.gram)), form.Fixed...), form.Penalty
			for j, family := range form.Families {
				if j != i && taken[j] > 0 {
					use, penalty = with(use, family.Groups[:taken[j]]...), penalty+family.Penalty
				}
			}
			ends = append(ends[:0], len(use))
			for _, group := range form.Families[i].Groups {
				longer := with(use, group)
				if len(longer) > most {
					break
				}
				use, ends = longer, append(ends, len(longer))
			}
			errors := r.squaredErrors(use)
			for count, end := range ends {
				k := float64(end)
				cost := n*math.Log(errors[end]/n) + (k-float64(len(form.Fixed)))*math.Log(n)
				cost += 2*k*(k+1)/(n-k-1) + penalty
				if count > 0 {
					cost += form.Families[i].Penalty
				}
				if cost < best+2*negligible {
					visit(use[:end], cost)
				}
				if cost < best-0.01 {
					best, taken[i], improved = cost, count, true
				}
			}
		}
	}
}

// with appends to use those of the groups' columns that it lacks, since families may overlap.
func with(use []int, groups ...[]int) []int {
	before := use
	for _, group := range groups {
		for _, column := range group {
			if !slices.Contains(before, column) {
				use = append(use, column)
			}
		}
	}
	return use
}

// contenders returns each model that might be probable, once and with its doubt added, best first.
func contenders(seen []Choice, doubt func(Choice) float64) []Choice {
	slices.SortFunc(seen, func(a, b Choice) int { return cmp.Compare(a.Cost, b.Cost) })
	var all []Choice
	best := math.Inf(1)
	for _, c := range seen {
		if c.Cost > best+negligible {
			break
		}
		c.Use = slices.Clone(c.Use)
		slices.Sort(c.Use)
		if slices.ContainsFunc(all, func(old Choice) bool { return old.Form == c.Form && slices.Equal(old.Use, c.Use) }) {
			continue
		}
		if doubt != nil {
			c.Cost += doubt(c)
		}
		all, best = append(all, c), min(best, c.Cost)
	}
	slices.SortFunc(all, func(a, b Choice) int {
		return cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Form, b.Form), slices.Compare(a.Use, b.Use))
	})
	return all
}

// leading keeps the few best contenders of each form. It softens their odds where the rows are
// few, since the criterion is then surer than it should be.
func (r *Regression) leading(all []Choice) []Choice {
	const eachForm = 4
	var kept []Choice
	counts, total, softening := map[int]int{}, 0.0, float64(r.Rows)/(float64(r.Rows)+10)
	for _, c := range all {
		best := all[0].Cost
		counts[c.Form]++
		if counts[c.Form] <= eachForm && c.Cost < best+negligible {
			c.Share = math.Exp(softening * (best - c.Cost) / 2)
			kept, total = append(kept, c), total+c.Share
		}
	}
	for i := range kept {
		kept[i].Share /= total
	}
	return kept
}
