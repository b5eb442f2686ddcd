// Package service lets the program be a Windows service. Elsewhere a supervisor
// needs nothing but signals and the exit status.
package service
