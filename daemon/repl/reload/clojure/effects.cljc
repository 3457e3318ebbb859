(ns calva-bd.effects
  "Sees what a form registers besides its vars, such as methods, extensions and fixtures, and takes it back.

  A place is where such things are kept: {:kind, :var, :target}. An effect is a place with the :path that changed in it,
  and the :old and :new values there."
  (:require [calva-bd.host :as host]
            [calva-bd.values :as values]))

(def absent ::absent)
(def fixture-keys [:clojure.test/each-fixtures :clojure.test/once-fixtures])
(def ^:private max-paths 50)

(defn quietly [f]
  (try (f) (catch #?(:cljs :default :default Exception) _ nil)))

(defn read-form [text]
  (quietly #(binding [*read-eval* false] (read-string {:read-cond :allow} text))))

;;; Places

(defn place-of [v]
  (let [x @v]
    (when-let [kind (cond (host/multimethod? x) :method (host/protocol? x) :extension (host/atom? x) :atom)]
      {:kind kind :var v :target x})))

(defn fixtures-of [n]
  {:kind :fixture :target n})

(defn derivations []
  {:kind :parent :var (host/hierarchy)})

(defonce ^:private known-places (atom {}))

(defn forget-places! []
  (reset! known-places {}))

(defn- places-in [n]
  (when-not (re-find #"^(calva-bd|nrepl|cider|orchard)\." (str n))
    (into [] (comp (filter var?) (keep place-of)) (vals (ns-interns n)))))

(defn places
  "Those of every namespace. `n` is being loaded, so it is looked at again."
  [n]
  (swap! known-places assoc n (places-in n))
  (mapcat #(or (get @known-places %) (get (swap! known-places assoc % (or (places-in %) [])) %)) (all-ns)))

(defn rescan! [n]
  (swap! known-places dissoc n))

(defn- state
  "Stays identical while the place is unchanged."
  [{:keys [kind target] v :var}]
  (case kind
    :method (methods target)
    (:extension :parent :root) @v
    :fixture (meta target)
    :meta (meta v)
    :atom @target))

(defn- entries [kind state]
  (case kind
    :extension (host/extensions state)
    :parent (into {} (for [[child parents] (:parents state) parent parents] [[child parent] true]))
    :fixture (select-keys state fixture-keys)
    state))

(defn current
  "What is now at an effect's path."
  [{:keys [kind path] :as effect}]
  (get-in (entries kind (state effect)) path absent))

(defn- put [m [k & deeper] x]
  (cond deeper (let [inner (put (get m k) deeper x)] (if (or (seq inner) (set? inner)) (assoc m k inner) (dissoc m k)))
        (set? m) (if (= absent x) (disj m k) (conj m k))
        (= absent x) (dissoc m k)
        :else (assoc m k x)))

(defn write! [{:keys [kind target path] v :var} x]
  (let [[k] path
        gone? (= absent x)]
    (case kind
      :method (if gone? (remove-method target k) (host/add-method! target k x))
      :extension (host/alter-extensions! v #(put % path x))
      :parent (apply (if gone? underive derive) k)
      :fixture (alter-meta! target put path x)
      :meta (alter-meta! v put path x)
      :root (alter-var-root v (constantly x))
      :atom (if (empty? path) (reset! target x) (swap! target put path x)))))

;;; Observing

(defn- open-map? [x]
  (and (map? x) (not (record? x))))

(defn- changes
  "Where two values differ, down to `depth` levels of maps and sets."
  [depth old new]
  (cond (identical? old new) []

        (and (pos? depth) (set? old) (set? new))
        (concat (for [x new :when (not (contains? old x))] {:path [x] :old absent :new x})
                (for [x old :when (not (contains? new x))] {:path [x] :old x :new absent}))

        (and (pos? depth) (open-map? new) (seq new) (or (open-map? old) (= absent old)))
        (let [old (if (= absent old) {} old)]
          (for [k (distinct (concat (keys new) (keys old)))
                change (changes (dec depth) (get old k absent) (get new k absent))]
            (update change :path #(into [k] %))))

        :else [{:path [] :old old :new new}]))

(defn- effects-in [{:keys [kind] :as place} before after]
  (when-not (identical? before after)
    (let [whole [{:path [] :old before :new after}]
          found (case kind
                  :root whole
                  :atom (let [paths (changes 2 before after)] (if (seq (drop max-paths paths)) whole paths))
                  (remove (comp empty? :path) (changes 1 (or (entries kind before) {}) (entries kind after))))]
      (map #(merge place %) found))))

(defn observe-atoms
  "Starts to watch, and gives a function that stops and gives the effects. Other threads' changes are the running
  program's, and are left out."
  [places]
  (let [thread (host/thread)
        watch-key (gensym "calva-bd")
        swaps (atom {})]
    (doseq [place places]
      (add-watch (:target place) watch-key
                 (fn [_ target old new]
                   (when (identical? thread (host/thread))
                     (swap! swaps update target #(assoc (or % {:place place :old old}) :new new))))))
    (fn []
      (run! #(remove-watch (:target %) watch-key) places)
      (mapcat #(effects-in (:place %) (:old %) (:new %)) (vals @swaps)))))

(defn observe
  "The same for every place."
  [n touched-vars]
  (let [{atoms true others false} (group-by #(= :atom (:kind %)) (places n))
        watched (concat others
                        [(fixtures-of n) (derivations)]
                        (for [v touched-vars kind [:root :meta] :when (not (host/protocol? @v))] {:kind kind :var v}))
        states (mapv state watched)
        stop-watching (observe-atoms atoms)]
    (fn []
      (into (vec (mapcat #(effects-in %1 %2 (state %1)) watched states)) (stop-watching)))))

;;; Taking back

(defn in-use?
  "False when the var has since been given another multimethod or atom."
  [{:keys [kind target] v :var}]
  (case kind
    (:method :atom) (identical? target @v)
    :extension (host/protocol? @v)
    true))

;; An atom may be a registry, as of specs or event handlers, or it may hold the running program's state.
(defn registration? [{:keys [kind path new]}]
  (case kind
    :atom (and (seq path) (= :code (values/holds [new])))
    (:root :meta) false
    true))

(defn- swap-value!
  "What the running program has since put in an atom or var stays."
  [effect from to]
  (when (and (in-use? effect) (or (registration? effect) (identical? from (current effect))))
    (write! effect to)))

(defn undo! [effects]
  (run! #(swap-value! % (:new %) (:old %)) (reverse effects)))

(defn redo! [effects]
  (run! #(swap-value! % (:old %) (:new %)) effects))

(defn reversals
  "The functions that take a form's watches, validators and preferences off again. See reversals.ts."
  [n form]
  (binding [*ns* n]
    (into [] (keep (fn [code] (quietly #(eval (read-form code))))) (:reversals form))))

;;; Names

(defn- brief [x]
  (if (or (coll? x) (ident? x) (string? x) (nil? x))
    (binding [*print-length* 8 *print-level* 3 *print-meta* false] (pr-str x))
    (str x)))

(defn slot
  "The same for two effects of which the later overwrites the earlier."
  [{:keys [target path] v :var}]
  (apply str (if v (symbol v) target) (map #(str " " (brief %)) path)))

(defn subjects
  "The vars and keywords whose users may now behave differently."
  [{:keys [kind path] v :var}]
  (concat (when v [(str (symbol v))])
          (when (#{:atom :parent} kind) (map str (filter qualified-ident? (flatten path))))))
