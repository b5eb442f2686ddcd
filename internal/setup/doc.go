// Package setup writes a first cellar.yaml for a database that it has never seen.
//
// Names suggest, and the data decides. A survey reads the tables and finds what refers to
// what. A general stock system is then known by its tables, and has a profile. For any
// other app, an [account] is made of each way in which it might keep its wine:
//
//   - a [cellar] says which tables list the vessels,
//   - its [store] values say which rows hold their volumes, and
//   - its [reading] values say how each log of work moves them.
//
// Each is searched for among the ways to read the tables, starting from what their names
// suggest. The account wins that gives the stock report's figures, whose log leads to its
// volumes, and whose wine fits into its vessels. What is still in doubt becomes a question.
package setup
