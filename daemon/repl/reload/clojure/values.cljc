(ns calva-bd.values
  "What is lost when a value is made again."
  (:require [calva-bd.host :as host]))

(def ^:private max-visited 2000)

(defn function? [x]
  (or (fn? x) (host/multimethod? x)))

(defn code? [x]
  (or (function? x) (host/protocol? x)))

(defn- scalar? [x]
  (or (nil? x) (number? x) (string? x) (ident? x) (boolean? x) (inst? x) (uuid? x) (var? x) (host/plain? x)))

(defn- parts
  "Realizes nothing."
  [x]
  (cond (host/reference? x) [@x]
        (delay? x) (when (realized? x) (try [@x] (catch #?(:cljs :default :default Throwable) _ nil)))
        (host/protocol? x) nil
        (map? x) (vals x)
        (or (vector? x) (set? x) (list? x)) (seq x)))

(defn- trait [x]
  (cond (scalar? x) nil
        (or (code? x) (delay? x) (and (seq? x) (not (list? x)))) :code
        (host/reference? x) :reference
        (coll? x) nil
        (host/resource? x) :resource
        :else :code))

(defn holds
  "The most delicate thing among the values: :data, :code, :state (an atom of data), :wiring (atoms and code), or a
  :resource."
  [values]
  (let [traits (loop [pending (vec values) visited 0 traits #{}]
                 (if (or (empty? pending) (= visited max-visited))
                   traits
                   (let [x (peek pending)]
                     (recur (into (pop pending) (take 100) (parts x)) (inc visited) (conj traits (trait x))))))]
    (cond (traits :resource) :resource
          (traits :reference) (if (traits :code) :wiring :state)
          (traits :code) :code
          :else :data)))

(defn replaceable?
  "Whether a value can be thrown away without taking the running program's state with it."
  [x]
  (or (code? x) (= :data (holds [x]))))
