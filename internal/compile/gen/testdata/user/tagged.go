//go:build !never

package user

const taggedRows = 3
