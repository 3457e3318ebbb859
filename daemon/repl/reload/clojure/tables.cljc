(ns calva-bd.tables
  "Arithmetic on tables, which are {kind {symbol meaning}}."
  (:require [calva-bd.host :as host]))

(defn add [table more]
  (reduce-kv (fn [result kind entries]
               (assoc result kind (if-let [known (get result kind)] (reduce-kv assoc known entries) entries)))
             table
             more))

(defn- keep-entries [table keep?]
  (reduce-kv (fn [result kind entries]
               (reduce-kv (fn [result sym x] (if (keep? kind sym x) (assoc-in result [kind sym] x) result))
                          result
                          entries))
             {}
             table))

(defn select
  "The entries for which (keep? symbol meaning) holds."
  [table keep?]
  (keep-entries table (fn [_ sym x] (keep? sym x))))

(defn unlike
  "The entries of `table` that `other` lacks, or has with another meaning."
  [table other]
  (let [differing (into {} (remove (fn [[kind entries]] (identical? entries (get other kind)))) table)]
    (keep-entries differing (fn [kind sym x] (not= x (get (get other kind) sym))))))

(defn without
  "The entries of `table` whose symbols `other` lacks."
  [table other]
  (reduce-kv (fn [result kind entries]
               (let [others (get other kind)
                     left (reduce-kv (fn [left sym x] (if (contains? others sym) left (assoc left sym x))) {} entries)]
                 (if (seq left) (assoc result kind left) result)))
             {}
             table))

(defn symbols
  "An alias ends in a slash, as `str/` has nothing to do with `str`. An interpreter lists the core's excluded names."
  [table]
  (concat (mapcat keys (vals (dissoc table :aliases)))
          (map #(str % "/") (keys (:aliases table)))
          (mapcat :exclude (vals (:refer table)))))

(defn own-vars
  "By name."
  [n table]
  (reduce-kv (fn [vars sym x] (if (host/own-var? n x) (assoc vars sym x) vars)) {} (:names table {})))

(defn types
  "The records and types that a namespace defines, by name."
  [n table]
  #?(:cljs (:types table)
     :default (let [prefix (str (.replace (str n) "-" "_") ".")]
                (into {} (filter (fn [[sym x]] (and (class? x) (= (str prefix sym) (.getName ^Class x)))))
                      (:names table)))))
