package servers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

const seaweedPackage = "seaweedfs=4.18"

// The one account of a [Seaweed] server.
const (
	SeaweedAccessKey = "cellar"
	SeaweedSecretKey = "cellar-secret"
)

// The buckets that a [Seaweed] server starts with.
const (
	SeaweedBucket    = "lake"
	SeaweedWarehouse = "warehouse" // holds the tables of its Iceberg catalog
)

// Seaweed is a SeaweedFS server: S3-compatible storage with an Iceberg REST catalog.
type Seaweed struct {
	S3URL, CatalogURL string

	folder  string
	process *process
}

// InstallSeaweed makes sure that SeaweedFS can start without a download.
func InstallSeaweed(ctx context.Context) error {
	_, err := provideSeaweed(ctx)
	return err
}

func provideSeaweed(ctx context.Context) (string, error) {
	if weed, err := exec.LookPath("weed"); err == nil {
		return weed, nil
	}
	bin, err := conda(ctx, seaweedPackage, &MissingError{"SeaweedFS", "put its weed program on PATH"})
	return filepath.Join(bin, "weed"), err
}

// StartSeaweed starts a server with empty buckets. It runs until Close,
// whatever becomes of ctx.
func StartSeaweed(ctx context.Context) (*Seaweed, error) {
	weed, err := provideSeaweed(ctx)
	if err != nil {
		return nil, err
	}
	folder, err := tempFolder("seaweed", nil)
	if err != nil {
		return nil, err
	}
	s := &Seaweed{folder: folder}
	if err := s.start(ctx, weed); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close ends the server and deletes its data.
func (s *Seaweed) Close() error {
	s.process.kill()
	return os.RemoveAll(s.folder)
}

func (s *Seaweed) start(ctx context.Context, weed string) error {
	args := []string{"-logtostderr", "server", "-s3", "-dir=" + s.folder, "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=64", "-volume.minFreeSpace=0",
		"-filer.localSocket=" + filepath.Join(s.folder, "filer.sock"), "-s3.localSocket=" + filepath.Join(s.folder, "s3.sock")}
	ports := map[string]int{}
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc",
		"filer.port", "filer.port.grpc", "s3.port", "s3.port.grpc", "s3.port.iceberg"} {
		port, err := freePort()
		if err != nil {
			return err
		}
		ports[flag], args = port, append(args, fmt.Sprintf("-%s=%d", flag, port))
	}
	s.S3URL, s.CatalogURL = "http://"+loopback(ports["s3.port"]), "http://"+loopback(ports["s3.port.iceberg"])

	cmd := exec.Command(weed, args...)
	cmd.Dir = s.folder
	cmd.Env = append(os.Environ(), AWSEnvironment(s.S3URL)...)
	var err error
	end := signals{stop: syscall.SIGTERM, crash: syscall.SIGKILL}
	if s.process, err = launch(ctx, cmd, end, filepath.Join(s.folder, "server.log"), s.ready); err != nil {
		return err
	}

	shell := exec.CommandContext(ctx, weed, "shell", fmt.Sprintf("-master=%s.%d", loopback(ports["master.port"]), ports["master.port.grpc"]))
	shell.Dir = s.folder
	shell.Stdin = strings.NewReader("s3.bucket.create -name " + SeaweedBucket + "\n" +
		"s3tables.bucket -create -account admin -name " + SeaweedWarehouse + "\n")
	return run(shell)
}

// AWSEnvironment returns the variables that send an AWS client to an endpoint with
// the account of a [Seaweed] server, and keep it from looking anywhere else.
func AWSEnvironment(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=" + endpoint, "AWS_REGION=us-east-1",
		"AWS_ACCESS_KEY_ID=" + SeaweedAccessKey, "AWS_SECRET_ACCESS_KEY=" + SeaweedSecretKey, "AWS_SESSION_TOKEN=",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_PROFILE=", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

func (s *Seaweed) ready(ctx context.Context) error {
	for _, url := range []string{s.S3URL, s.CatalogURL} {
		request, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		response.Body.Close()
	}
	return nil
}
