package servers

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

const (
	kafkaVersion = "4.4.0"
	kafkaEntry   = "kafka-" + kafkaVersion
	minimumJava  = 17
)

// kafkaPOM has Maven resolve the broker's jars. Kafka brings no binding for the
// logging API that it uses.
const kafkaPOM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>cellarledger</groupId><artifactId>broker</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>` + kafkaVersion + `</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
`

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
	dir, err := cache(ctx, kafkaEntry, func(dir string) error { return fetchKafka(ctx, dir) })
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

func fetchKafka(ctx context.Context, dir string) error {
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
	if err := os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(kafkaPOM), 0o644); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, mvn, "--batch-mode", "--quiet",
		"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies", "-DoutputDirectory=libs", "-DincludeScope=runtime")
	cmd.Dir, cmd.Env = dir, env
	return run(cmd)
}
