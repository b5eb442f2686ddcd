package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// Store reads and writes files by their location: file:///path or s3://bucket/key,
// without escapes. Trouble that may pass is an [ErrUnavailable].
type Store interface {
	// Read fails with fs.ErrNotExist if there is no such file.
	Read(ctx context.Context, location string) ([]byte, error)
	// Create makes a new file durable. Of several calls for one location, all but
	// one fail with fs.ErrExist.
	Create(ctx context.Context, location string, data []byte) error
	// Replace is like Create, but takes the place of an earlier file.
	Replace(ctx context.Context, location string, data []byte) error
	// List returns the names of the files in a folder, which need not exist.
	List(ctx context.Context, folder string) ([]string, error)
}

// ErrUnavailable marks trouble that may pass. A write that fails with it may
// have happened all the same.
var ErrUnavailable = errors.New("no answer")

// Locate turns a folder's path or URL into a location.
func Locate(folder string) (string, error) {
	scheme, rest, isURL := strings.Cut(folder, "://")
	bucket, _, _ := strings.Cut(rest, "/")
	switch {
	case folder == "":
		return "", errors.New("the table's folder is not named: give a path, or s3://BUCKET/PATH")
	case !isURL:
		path, err := filepath.Abs(folder)
		return "file:///" + strings.Trim(filepath.ToSlash(path), "/"), err
	case scheme == "file" && bucket == "" && rest != "":
		return Locate(path(folder))
	case scheme != "s3":
		return "", fmt.Errorf("a table cannot be kept at a %s:// address: give a path, or s3://BUCKET/PATH", scheme)
	case strings.Contains(bucket, "@"):
		return "", errors.New("an s3:// address takes no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case bucket == "" || bucket != url.PathEscape(bucket) || strings.Contains(bucket, ":"):
		return "", errors.New("an s3:// address begins with a bucket, as in s3://BUCKET/PATH: name the server in AWS_ENDPOINT_URL")
	}
	return strings.TrimRight(folder, "/"), nil
}

// Open returns the store for a location. Properties are Iceberg's, such as
// s3.endpoint, and come before the settings of the environment.
func Open(ctx context.Context, location string, properties map[string]string) (Store, error) {
	switch scheme, _, _ := strings.Cut(location, ":"); {
	case scheme == "file" || filepath.IsAbs(location):
		return disk{}, nil
	case scheme == "s3" || scheme == "s3a":
		return openS3(ctx, properties)
	}
	return nil, fmt.Errorf("the table's files are at %s: keep them on a local disk or in S3-compatible storage", location)
}
