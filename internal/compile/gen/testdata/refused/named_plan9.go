package refused

//strided:compile
func named() {} // want: named_plan9.go has a build constraint in its name
