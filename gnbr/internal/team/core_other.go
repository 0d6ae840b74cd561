//go:build !linux

package team

// offerCore does nothing, since Go has no call for it here.
func offerCore() {}
