package refused

import "C"

//strided:compile
func foreign() {} // want: cgo.go uses cgo
