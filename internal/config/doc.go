// Package config reads cellar.yaml. It opens nothing that the file names: package site does.
//
// Every mistake in the file is an [*Error] with a line. No message repeats a
// line of the file, a password, a URL or what an environment variable holds.
// Whether a mapping makes sense is for translate to say; [Config.Locate] finds
// the line for that too.
package config
