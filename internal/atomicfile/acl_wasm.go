package atomicfile

func copyACL(_, _ string) error { return nil }
