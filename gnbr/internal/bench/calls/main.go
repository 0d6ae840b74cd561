// Calls times each of the library's main calls on simulated tables and series, small and large.
//
//	go run ./gnbr/internal/bench/calls [-profile FILE] [CASE…]
//
// It prints a line for each case in cases.go, with each call's seconds.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/gnbr-go/lab/gnbr"
	"github.com/gnbr-go/lab/gnbr/decide"
	"github.com/gnbr-go/lab/gnbr/export"
	"github.com/gnbr-go/lab/gnbr/report"
	"github.com/gnbr-go/lab/gnbr/table"
)

// What the calls are asked for.
const (
	level = 0.95
	steps = 12
	runs  = 5
)

func main() {
	profile := flag.String("profile", "", "write a profile of the processor's time to this file")
	flag.Parse()
	log.SetFlags(0)
	if err := profiled(*profile, func() error { return timeAll(flag.Args()) }); err != nil {
		log.Fatal(err)
	}
}

// profiled runs job, and writes its profile to the path, if there is one.
func profiled(path string, job func() error) error {
	if path == "" {
		return job()
	}
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return err
	}
	err := job()
	pprof.StopCPUProfile()
	return errors.Join(err, os.WriteFile(path, profile.Bytes(), 0o600))
}

func timeAll(names []string) error {
	for _, c := range cases {
		if len(names) > 0 && !slices.Contains(names, c.name) {
			continue
		}
		fmt.Printf("%-16s", c.name)
		for _, call := range c.calls(context.Background(), c.data()) {
			start := time.Now()
			if err := call.run(); err != nil {
				return fmt.Errorf("%s, %s: %w", c.name, call.name, err)
			}
			fmt.Printf(" %s %5.2f", call.name, time.Since(start).Seconds())
		}
		fmt.Println()
	}
	return nil
}

// A call may use what those before it have made.
type call struct {
	name string
	run  func() error
}

func tableCalls(ctx context.Context, d gnbr.Data) []call {
	var m *gnbr.Model
	goal := decide.Question{Maximise: d.Targets[0].Name}
	if levels := d.Targets[0].Levels; levels != nil {
		goal = decide.Question{Aim: d.Targets[0].Name + "=" + levels[0]}
	}
	return []call{
		{"fit", func() (err error) { m, err = gnbr.Fit(ctx, d, gnbr.Options{}); return err }},
		{"store", func() error { return store(m) }},
		{"predict", func() error { return predict(m, d) }},
		{"score", func() error { return only(m.Score(d)) }},
		{"report", func() error { return writeReport(ctx, m, d) }},
		{"optimise", func() error { return only(decide.Optimise(ctx, m, goal)) }},
		{"suggest", func() error { return only(decide.Suggest(ctx, m, d, runs, goal)) }},
		{"interactions", func() error { return only(decide.Interactions(m, d)) }},
		{"export", func() error { return export.Write(io.Discard, m, export.Go) }},
	}
}

func seriesCalls(ctx context.Context, d gnbr.Data) []call {
	var m *gnbr.Model
	opts := gnbr.SeriesOptions{Steps: steps}
	if _, grouped := d.Column(groupName); grouped {
		opts.GroupBy = groupName
	}
	return []call{
		{"fit", func() (err error) { m, err = gnbr.FitSeries(ctx, d, opts); return err }},
		{"store", func() error { return store(m) }},
		{"forecast", func() error { return only(m.Forecast(ctx, d, steps)) }},
		{"score", func() error { return only(m.Score(d)) }},
		{"report", func() error { return writeReport(ctx, m, d) }},
	}
}

func only[T any](_ T, err error) error { return err }

// store saves a model in memory, and loads it again.
func store(m *gnbr.Model) error {
	saved, err := m.MarshalBinary()
	if err != nil {
		return err
	}
	return new(gnbr.Model).UnmarshalBinary(saved)
}

// predict makes all the columns that the predict command writes.
func predict(m *gnbr.Model, d gnbr.Data) error {
	p, err := m.Predict(d)
	if err != nil {
		return err
	}
	return only(table.ResultsOf(d, p, level))
}

func writeReport(ctx context.Context, m *gnbr.Model, d gnbr.Data) error {
	r, err := report.New(ctx, m, d)
	if err != nil {
		return err
	}
	return r.Write(io.Discard)
}
