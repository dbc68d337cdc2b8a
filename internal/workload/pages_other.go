//go:build !linux

package workload

func withPlainPages(f func()) { f() }
