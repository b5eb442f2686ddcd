//go:build !windows

package service

import "context"

// Run calls the program, and returns its exit status.
func Run(ctx context.Context, program func(context.Context) int) int { return program(ctx) }
