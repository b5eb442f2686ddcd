package servers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

const (
	kafkaVersion = "4.4.0"
	kafkaEntry   = "kafka-" + kafkaVersion
	minimumJava  = 17
)

// logBinding makes Kafka's programs log: they bring no binding for the API that they use.
const logBinding = "org.slf4j:slf4j-simple:1.7.36"

var kafkaJars = []string{"org.apache.kafka:kafka_2.13:" + kafkaVersion, logBinding}

var javaBanner = regexp.MustCompile(`^\w+ (\d+)`)

// KafkaInstalled reports whether Kafka's jars are in the cache.
func KafkaInstalled() bool {
	_, complete := cached(kafkaEntry)
	return complete
}

// InstallKafka makes sure that a broker can start without a download.
func InstallKafka(ctx context.Context) error {
	_, _, err := provideKafka(ctx)
	return err
}

func provideKafka(ctx context.Context) (java, classPath string, err error) {
	if java, err = provideJava(ctx); err != nil {
		return "", "", err
	}
	dir, err := cache(ctx, kafkaEntry, func(dir string) error { return fetchJars(ctx, dir, kafkaJars) })
	return java, filepath.Join(dir, "libs", "*"), err
}

func provideJava(ctx context.Context) (string, error) {
	output, _ := exec.CommandContext(ctx, "java", "--version").Output()
	if match := javaBanner.FindSubmatch(output); match != nil {
		if version, _ := strconv.Atoi(string(match[1])); version >= minimumJava {
			return exec.LookPath("java")
		}
	}
	version := strconv.Itoa(minimumJava)
	bin, err := conda(ctx, "openjdk="+version, &MissingError{"Java, which Kafka needs,", "install OpenJDK " + version + " or later"})
	return filepath.Join(bin, "java"), err
}

// fetchJars has Maven put artifacts ("group:name:version") and all that they need into dir/libs.
func fetchJars(ctx context.Context, dir string, artifacts []string) error {
	mvn, err := exec.LookPath("mvn")
	env := os.Environ()
	if err != nil {
		bin, err := conda(ctx, "maven", &MissingError{"Maven, which fetches Kafka,", "install maven with apt or brew"})
		if err != nil {
			return err
		}
		mvn = filepath.Join(bin, "mvn")
		env = append(env, "JAVA_HOME="+filepath.Join(bin, "..", "lib", "jvm")) // the JDK that came with it
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "pom.xml"), pom(artifacts), 0o644); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, mvn, "--batch-mode", "--quiet",
		"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies", "-DoutputDirectory=libs", "-DincludeScope=runtime")
	cmd.Dir, cmd.Env = dir, env
	return run(cmd)
}

func pom(artifacts []string) []byte {
	text := []byte(`<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>cellarledger</groupId><artifactId>jars</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
`)
	for _, artifact := range artifacts {
		parts := strings.Split(artifact, ":")
		text = fmt.Appendf(text, "    <dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>\n",
			parts[0], parts[1], parts[2])
	}
	return append(text, "  </dependencies>\n</project>\n"...)
}
